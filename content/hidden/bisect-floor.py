# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1)], datetime.date(2026, 2, 1)], 'actual': 'ran past its time limit', 'expected': 0, 'code': 'e8c175c4b8'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 8, 28)], 1),
    ('broken fails here', [[datetime.date(2026, 1, 9), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 9, 1)], 2),
    ('attempt fails here', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 5, 22), datetime.date(2026, 9, 1)], datetime.date(2026, 5, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 3, 23), datetime.date(2026, 3, 29), datetime.date(2026, 4, 1), datetime.date(2026, 7, 30), datetime.date(2026, 9, 1)], datetime.date(2026, 9, 1)], 5),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 2, 26), datetime.date(2026, 4, 1), datetime.date(2026, 4, 12), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 3, 31)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 8, 31), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 9, 1)], 3),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 4, 4), datetime.date(2026, 9, 1)], datetime.date(2026, 2, 1)], 0),
    ('a new input', [[datetime.date(2026, 3, 18), datetime.date(2026, 4, 10)], datetime.date(2026, 9, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 7), datetime.date(2026, 3, 16), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 9, 1)], 4),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2026, 12, 2)], datetime.date(2026, 9, 1)], 2),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 6, 23), datetime.date(2026, 9, 1), datetime.date(2026, 9, 2)], datetime.date(2026, 9, 1)], 3),
    ('a new input', [[datetime.date(2026, 1, 4)], datetime.date(2026, 9, 1)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 31), datetime.date(2026, 4, 1), datetime.date(2026, 8, 26), datetime.date(2026, 8, 31)], datetime.date(2026, 9, 1)], 4),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 2, 1)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 6)], datetime.date(2026, 7, 9)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 5, 11), datetime.date(2026, 9, 1)], datetime.date(2026, 9, 1)], 3),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 3), datetime.date(2026, 2, 26), datetime.date(2026, 4, 1), datetime.date(2026, 7, 8), datetime.date(2026, 7, 21)], datetime.date(2026, 8, 15)], 5),
    ('a new input', [[datetime.date(2026, 3, 8), datetime.date(2026, 3, 13), datetime.date(2026, 9, 1), datetime.date(2026, 9, 2), datetime.date(2026, 12, 30), datetime.date(2027, 1, 1)], datetime.date(2026, 6, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 8, 24), datetime.date(2026, 9, 1)], datetime.date(2026, 4, 9)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2026, 9, 2)], datetime.date(2026, 9, 1)], 2),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 19), datetime.date(2026, 4, 1), datetime.date(2026, 6, 24), datetime.date(2026, 9, 1), datetime.date(2026, 9, 4)], datetime.date(2026, 9, 1)], 4),
    ('a new input', [[datetime.date(2026, 1, 1)], datetime.date(2026, 9, 1)], 0),
    ('a new input', [[datetime.date(2026, 1, 29), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 9, 1)], 2),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 19), datetime.date(2026, 6, 24), datetime.date(2026, 6, 25), datetime.date(2026, 9, 1), datetime.date(2026, 9, 4)], datetime.date(2026, 3, 14)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 2, 2)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 2, 2)], 0),
    ('a new input', [[datetime.date(2026, 1, 6), datetime.date(2026, 4, 1)], datetime.date(2026, 5, 3)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 4, 8), datetime.date(2026, 4, 12), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 5, 31)], 3),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 7), datetime.date(2026, 3, 16), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2026, 9, 2)], datetime.date(2026, 9, 1)], 4),
    ('a new input', [[datetime.date(2026, 1, 11), datetime.date(2026, 2, 22), datetime.date(2026, 4, 2), datetime.date(2026, 5, 8), datetime.date(2026, 8, 12), datetime.date(2027, 1, 1)], datetime.date(2026, 4, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 2), datetime.date(2026, 3, 27), datetime.date(2026, 4, 24), datetime.date(2026, 5, 28)], datetime.date(2026, 9, 1)], 3),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 3, 17)], 0),
    ('a new input', [[datetime.date(2026, 4, 1), datetime.date(2026, 8, 9), datetime.date(2026, 9, 1)], datetime.date(2026, 5, 1)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 8, 31)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 4, 2)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 5, 2)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 9, 1)], 2),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 5, 28)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 7, 19)], 1),
    ('a new input', [[datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2026, 10, 13)], datetime.date(2026, 9, 1)], 1),
]
