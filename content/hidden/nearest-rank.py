# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': [[0], 100], 'actual': 'raised IndexError', 'expected': 0, 'code': 'ce9ad0fff2'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', [[4, 2, 8], 100], 8),
    ('broken fails here', [[36, 40, 10, 30], 50], 30),
    ('attempt fails here', [[0.5, 36], 50], approx(0.5, rel=1e-09, abs=1e-09)),
    ('a new input', [[-0.25], 14], approx(-0.25, rel=1e-09, abs=1e-09)),
    ('a new input', [[-90, -90, 10, 10, 10, 10], 50], 10),
    ('a new input', [[-3, 0.5, 0.5, 3, 3, 6, 9, 9.5, 24, 30, 30000], 0], -3),
    ('a new input', [[6, 6, 250, 250, 250], 90], 250),
    ('a new input', [[9.5, 9.5, 9.5, 0, 0, 0, 9.5], 50], approx(9.5, rel=1e-09, abs=1e-09)),
    ('a new input', [[4, -97, 8], 2], -97),
    ('a new input', [[0.25, 0.25, 0.25, 36], 0], approx(0.25, rel=1e-09, abs=1e-09)),
    ('a new input', [[12, 48, 24, 3600], 92], 3600),
    ('a new input', [[0.25, -2], 4], -2),
    ('a new input', [[136, 20, 35, 245, 50, 35], 100], 245),
    ('a new input', [[48, 36, 24, 36, 36], 10], 24),
    ('a new input', [[-14, 9.5], 0], -14),
    ('a new input', [[10, 3, 8, 1023, 6, 5, 4, 42, 2, 8], 24], 4),
    ('a new input', [[3.0, 0.25, 1.75], 100], approx(3.0, rel=1e-09, abs=1e-09)),
    ('a new input', [[-9], 4], -9),
    ('a new input', [[136, 20, 35, 245, 50, 35], 40], 35),
    ('a new input', [[4200, 3, 1, 3], 90], 4200),
    ('a new input', [[200, 1, 24], 75], 200),
    ('a new input', [[0.25, -99.75], 0], approx(-99.75, rel=1e-09, abs=1e-09)),
    ('a new input', [[2, 2, 2, 35, 35, 40, 40, 40, 40, 109], 79], 40),
    ('a new input', [[27, 1, 5, -9.5, 9.5], 0], approx(-9.5, rel=1e-09, abs=1e-09)),
    ('a new input', [[12, 48, 48, 24, 36, 12], 75], 48),
    ('a new input', [[16, 40, 40, 40], 20], 16),
    ('a new input', [[212], 100], 212),
    ('a new input', [[0.5, 7, 9.5, 231], 90], 231),
    ('a new input', [[-4, 9.5, 18], 82], 18),
    ('a new input', [[7.5, 7.5, 42, 42], 11], approx(7.5, rel=1e-09, abs=1e-09)),
    ('a new input', [[2, 8, 10, 10, 36, 36, 106, 148, 256], 92], 256),
    ('a new input', [[9, 1, 244, 244], 67], 244),
    ('a new input', [[0.5, 19.25, 19.25], 67], approx(19.25, rel=1e-09, abs=1e-09)),
    ('a new input', [[10, 9, -7, 7, 3, 5, 4, 3, 2, 1], 10], -7),
    ('a new input', [[-4, 226, 75], 67], 226),
    ('a new input', [[11, -1, 5], 90], 11),
    ('a new input', [[10, 20, 20, 40, 300], 97], 300),
    ('a new input', [[40, 1, 30, -1], 1], -1),
    ('a new input', [[100, -4, 126, 40], 100], 126),
    ('a new input', [[2, 38, 15, 20, 106], 88], 106),
]

domain = 'stated'

made_for = {'case': 'FA-90031', 'contracts': ['3f4490353d']}
