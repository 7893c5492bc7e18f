# One list per variant. A fixture is (label, [date, n], expected).
fixtures = [
    [
        ('31 January into February', ['2025-01-31', 1], ['2025-02-28']),
        ('30 January in a leap year', ['2024-01-30', 1], ['2024-02-29']),
        ('through a short February', ['2025-01-31', 3], ['2025-02-28', '2025-03-31', '2025-04-30']),
        ('the day returns after September', ['2026-08-31', 2], ['2026-09-30', '2026-10-31']),
        ('the 30th returns after February', ['2026-12-30', 3], ['2027-01-30', '2027-02-28', '2027-03-30']),
        ('middle of the month', ['2025-03-15', 3], ['2025-04-15', '2025-05-15', '2025-06-15']),
        ('the 28th fits every month', ['2025-01-28', 2], ['2025-02-28', '2025-03-28']),
        ('29 February exists', ['2024-01-29', 2], ['2024-02-29', '2024-03-29']),
    ],
]
