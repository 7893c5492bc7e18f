# A fixture is (label, [dates, moment], expected). Each hang costs the time limit, so there is one.
fixtures = [
    [
        ('one entry', [[date(2026, 1, 1)], date(2026, 6, 1)], 0),
        ('before the second of three', [[date(2026, 1, 1), date(2026, 4, 1), date(2026, 9, 1)], date(2026, 2, 1)], 0),
        ('on the last of three', [[date(2026, 1, 1), date(2026, 4, 1), date(2026, 9, 1)], date(2026, 9, 1)], 2),
        ('inside the second of four', [[date(2026, 1, 1), date(2026, 4, 1), date(2026, 9, 1), date(2027, 1, 1)], date(2026, 5, 1)], 1),
        ('on the only date', [[date(2026, 4, 1)], date(2026, 4, 1)], 0),
    ],
]
