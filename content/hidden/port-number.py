# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': '+22', 'actual': '22', 'expected': raises(ValueError), 'code': '9e80d82a48'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('a new input', '00000011', 11),
    ('a new input', '180', 180),
    ('a new input', '0006', 6),
    ('a new input', '45505', 45505),
    ('a new input', '08', 8),
    ('a new input', '006066', 6066),
    ('a new input', '00000200', 200),
    ('a new input', '0065534', 65534),
    ('a new input', '4', 4),
    ('a new input', '0082', 82),
    ('a new input', '00880', 880),
    ('a new input', '006666', 6666),
    ('a new input', '000000010', 10),
    ('a new input', '0011111', 11111),
    ('a new input', '110', 110),
    ('a new input', '60', 60),
    ('a new input', '9', 9),
    ('a new input', '00440', 440),
    ('a new input', '000060535', 60535),
    ('a new input', '8600', 8600),
    ('a new input', '010010', 10010),
    ('a new input', '0000801', 801),
    ('a new input', '800', 800),
    ('a new input', '08011', 8011),
    ('a new input', '50', 50),
    ('a new input', '00106', 106),
    ('a new input', '8800', 8800),
    ('a new input', '7707', 7707),
    ('a new input', '5505', 5505),
    ('a new input', '8801', 8801),
    ('a new input', '00301', 301),
    ('a new input', '4400', 4400),
    ('a new input', '7800', 7800),
    ('a new input', '00010001', 10001),
    ('a new input', '22105', 22105),
    ('a new input', '00400', 400),
    ('a new input', '00001443', 1443),
    ('a new input', '00031', 31),
    ('a new input', '10880', 10880),
    ('a new input', '08007', 8007),
]

domain = 'stated'

made_for = {'case': 'FA-90041', 'contracts': ['0705f4308e']}
