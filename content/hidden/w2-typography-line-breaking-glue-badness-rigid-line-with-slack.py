# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': [62, 0, 0, 63, 100], 'actual': "['ok', 0, 'decent']", 'expected': ['underfull', 10000, 'very_loose'], 'code': 'd7c9321d1f'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', [75, 0, 11, 88, 296], ['underfull', 10000, 'very_loose']),
    ('broken fails here', [71, 0, 11, 96, 999], ['underfull', 10000, 'very_loose']),
    ('a new input', [87, 10, 15, 97, 1309], ['ok', 100, 'loose']),
    ('a new input', [85, 6, 2, 111, 111], ['underfull', 8137, 'very_loose']),
    ('a new input', [62, 4, 4, 61, 200], ['ok', 2, 'decent']),
    ('a new input', [62, 22, 10, 132, 1000], ['underfull', 3221, 'very_loose']),
    ('a new input', [64, 10, 0, 98, 454], ['underfull', 3930, 'very_loose']),
    ('a new input', [114, 16, 16, 129, 200], ['ok', 82, 'loose']),
    ('a new input', [100, 14, 9, 105, 100], ['ok', 5, 'decent']),
    ('a new input', [109, 0, 5, 108, 110], ['ok', 1, 'decent']),
    ('a new input', [70, 8, 0, 97, 1309], ['underfull', 3844, 'very_loose']),
    ('a new input', [74, 2, 6, 72, 165], ['ok', 4, 'decent']),
    ('a new input', [63, 12, 5, 100, 100], ['underfull', 2931, 'very_loose']),
    ('a new input', [62, 4, 6, 58, 400], ['ok', 30, 'tight']),
    ('a new input', [91, 10, 1, 102, 861], ['ok', 133, 'very_loose']),
    ('a new input', [72, 20, 3, 87, 1500], ['ok', 42, 'loose']),
    ('a new input', [100, 10, 13, 94, 100], ['ok', 10, 'decent']),
    ('a new input', [78, 6, 15, 94, 200], ['underfull', 1896, 'very_loose']),
    ('a new input', [93, 6, 2, 106, 500], ['underfull', 1017, 'very_loose']),
    ('a new input', [90, 6, 6, 101, 707], ['ok', 616, 'very_loose']),
    ('a new input', [74, 16, 0, 129, 200], ['underfull', 4062, 'very_loose']),
    ('a new input', [100, 8, 5, 97, 1309], ['ok', 22, 'tight']),
    ('a new input', [74, 6, 16, 67, 100], ['ok', 8, 'decent']),
    ('a new input', [83, 16, 3, 97, 325], ['ok', 67, 'loose']),
    ('a new input', [80, 6, 11, 90, 100], ['underfull', 463, 'very_loose']),
    ('a new input', [74, 26, 0, 88, 100], ['ok', 16, 'loose']),
    ('a new input', [91, 4, 10, 106, 500], ['underfull', 5273, 'very_loose']),
    ('a new input', [97, 10, 2, 110, 200], ['underfull', 220, 'very_loose']),
    ('a new input', [83, 10, 13, 97, 100], ['underfull', 274, 'very_loose']),
    ('a new input', [91, 4, 6, 102, 1000], ['underfull', 2080, 'very_loose']),
    ('a new input', [86, 10, 2, 110, 145], ['underfull', 1382, 'very_loose']),
    ('a new input', [80, 26, 4, 101, 100], ['ok', 53, 'loose']),
    ('a new input', [74, 6, 9, 67, 199], ['ok', 47, 'tight']),
    ('a new input', [85, 6, 9, 105, 100], ['underfull', 3704, 'very_loose']),
    ('a new input', [79, 16, 11, 96, 1000], ['ok', 120, 'very_loose']),
    ('a new input', [62, 10, 5, 95, 100], ['underfull', 3594, 'very_loose']),
    ('a new input', [83, 4, 3, 97, 100], ['underfull', 4288, 'very_loose']),
    ('a new input', [68, 10, 11, 96, 1002], ['underfull', 2195, 'very_loose']),
    ('a new input', [90, 10, 6, 102, 414], ['ok', 173, 'very_loose']),
    ('a new input', [100, 8, 11, 110, 200], ['ok', 195, 'very_loose']),
]
