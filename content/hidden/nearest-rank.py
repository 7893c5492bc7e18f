# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': [[0], 100], 'actual': 'raised IndexError', 'expected': 0, 'code': 'ce9ad0fff2'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', [[6, 20, 228, 40, 50], 20], 6),
    ('broken fails here', [[-4, -9, 31], 100], 31),
    ('attempt fails here', [[9, 63, 5, -4], 50], 5),
    ('a new input', [[-9, -9, -9, -9, 2, 2, -9, -9, -9, 362], 23], -9),
    ('a new input', [[54, 244, 20, 1, 114, -1, 15, 79, 35, 65], 3], -1),
    ('a new input', [[-5, 10, 1, 1, 5, 86], 100], 86),
    ('a new input', [[0.25, 0.25], 0], approx(0.25, rel=1e-09, abs=1e-09)),
    ('a new input', [[6, 6, -2, 6, 30, 6], 11], -2),
    ('a new input', [[15, 20, 35, 42, 50, 350], 42], 35),
    ('a new input', [[12], 1], 12),
    ('a new input', [[18, 18, 18, 18, 78, 78, 78, 78, 18], 100], 78),
    ('a new input', [[4, 6, 5, 5], 3], 4),
    ('a new input', [[-10, -10, -10, -10, -10], 33], -10),
    ('a new input', [[-1, 198, 96, 310, 6, 7, -7, 2, 10], 96], 310),
    ('a new input', [[-6, 9, 8, 9, 6, 5, 4, 3, 3, 1], 10], -6),
    ('a new input', [[40], 25], 40),
    ('a new input', [[2, -5, -7, 331, 337, 289], 0], -7),
    ('a new input', [[15, 40, 10, 10, 30, 20], 5], 10),
    ('a new input', [[12, 48, 4, 24, 36, 36], 89], 48),
    ('a new input', [[18, 43, 228], 1], 18),
    ('a new input', [[24, 97, -1, 5, 25, 10, 300, 59, 14.25, 343, 168], 30], approx(14.25, rel=1e-09, abs=1e-09)),
    ('a new input', [[12, 48, 36, 24, -10, 84], 36], 24),
    ('a new input', [[-8, 43, -5, 340, 8, 15, 0, 0.5], 90], 340),
    ('a new input', [[-5, 9, 8, 7, 6, 5, 4, 3, 2, 1], 10], -5),
    ('a new input', [[9, 3, 1, 133, -3], 0], -3),
    ('a new input', [[54, 244, 20, 1, 114, -1, 15, 3, 35, 89], 100], 244),
    ('a new input', [[100, 15, 3, 35, 38, -10, 35, 50, 37], 66], 37),
    ('a new input', [[1, -9, 35, 4, 8, 30, 4, 23, -9, 43, 11, 35], 99], 43),
    ('a new input', [[7, 49, 143, 7, -10, 234], 99], 234),
    ('a new input', [[3, 3, 9, 8, 7, 6, 4, 5, 97, 2, 1], 100], 97),
    ('a new input', [[149, 39, 10, 30, 20], 50], 30),
    ('a new input', [[40, 10, 30, 20, 19, -5], 50], 19),
    ('a new input', [[1, 2, 3, 4, 5, 6, 7, 8, 256, 250], 90], 250),
    ('a new input', [[33, 33, 33, -7], 40], 33),
    ('a new input', [[360], 3], 360),
    ('a new input', [[1.25, 8, 2, 6, 161, 4], 15], approx(1.25, rel=1e-09, abs=1e-09)),
    ('a new input', [[15, 20, 304, 3, 40, 50], 98], 304),
    ('a new input', [[0, 9, 1.0, 36, 41], 100], 41),
    ('a new input', [[1, 2, 190, 3, 4, 5, 6, 7, 3, 8, 9, 250], 90], 190),
    ('a new input', [[8, 2, 365, 6, 4, 127], 100], 365),
]
