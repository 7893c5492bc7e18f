# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': [[datetime.date(1, 1, 1), datetime.date(1, 1, 2)], datetime.date(1, 1, 1)], 'actual': 'ran past its time limit', 'expected': 0, 'code': 'e8c175c4b8'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 8, 1)], 1),
    ('broken fails here', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(6076, 12, 26)], 3),
    ('attempt fails here', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2026, 12, 31)], datetime.date(2026, 4, 7)], 1),
    ('attempt fails here', [[datetime.date(2026, 1, 5), datetime.date(2026, 4, 1), datetime.date(2026, 9, 4), datetime.date(2027, 1, 1)], datetime.date(2026, 5, 1)], 1),
    ('a new input', [[datetime.date(1, 1, 5), datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 9, 1)], 3),
    ('a new input', [[datetime.date(2026, 1, 4), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 2, 18)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 10), datetime.date(2026, 9, 1)], datetime.date(2026, 9, 1)], 2),
    ('a new input', [[datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 9, 2)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 12), datetime.date(2026, 3, 31), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 9, 1)], 3),
    ('a new input', [[datetime.date(1, 1, 5)], datetime.date(2026, 4, 1)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 8, 30)], 1),
    ('a new input', [[datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 8, 27)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 3, 9)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 1, 12), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 5, 1)], 2),
    ('a new input', [[datetime.date(2026, 4, 1)], datetime.date(2026, 6, 11)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 9, 2)], 2),
    ('a new input', [[datetime.date(1013, 7, 3), datetime.date(2026, 1, 1)], datetime.date(2026, 6, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 3, 21)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 3), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 3, 28)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(4051, 12, 29)], 3),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 5, 3)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 2, 1)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1)], datetime.date(2026, 6, 1)], 1),
    ('a new input', [[datetime.date(1, 1, 2)], datetime.date(2026, 4, 1)], 0),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 5, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 5, 19)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 7, 10)], 1),
    ('a new input', [[datetime.date(2026, 1, 2), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 5, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 2), datetime.date(2027, 1, 1)], datetime.date(2026, 5, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 4, 30)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 4, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 8, 24)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 4, 17)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 8, 9)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 6, 24)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 5, 18)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 3)], datetime.date(2026, 4, 5)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1)], datetime.date(2026, 4, 1)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 8, 21)], 1),
    ('a new input', [[datetime.date(2026, 1, 1), datetime.date(2026, 4, 1), datetime.date(2026, 9, 1), datetime.date(2027, 1, 1)], datetime.date(2026, 8, 31)], 1),
]

domain = 'stated'

made_for = {'case': 'FA-90046', 'contracts': ['fc2726a22c']}
