# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': '+22', 'actual': '22', 'expected': raises(ValueError), 'code': '9e80d82a48'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('a new input', '44435', 44435),
    ('a new input', '3', 3),
    ('a new input', '252', 252),
    ('a new input', '4', 4),
    ('a new input', '63389', 63389),
    ('a new input', '6', 6),
    ('a new input', '445', 445),
    ('a new input', '59720', 59720),
    ('a new input', '442', 442),
    ('a new input', '222', 222),
    ('a new input', '02811', 2811),
    ('a new input', '081', 81),
    ('a new input', '890', 890),
    ('a new input', '880', 880),
    ('a new input', '00444', 444),
    ('a new input', '8', 8),
    ('a new input', '887', 887),
    ('a new input', '002', 2),
    ('a new input', '024', 24),
    ('a new input', '56553', 56553),
    ('a new input', '54195', 54195),
    ('a new input', '35355', 35355),
    ('a new input', '65486', 65486),
    ('a new input', '322', 322),
    ('a new input', '55297', 55297),
    ('a new input', '00005', 5),
    ('a new input', '00202', 202),
    ('a new input', '65534', 65534),
    ('a new input', '879', 879),
    ('a new input', '32767', 32767),
    ('a new input', '565', 565),
    ('a new input', '44444', 44444),
    ('a new input', '635', 635),
    ('a new input', '9', 9),
    ('a new input', '57325', 57325),
    ('a new input', '65161', 65161),
    ('a new input', '00030', 30),
    ('a new input', '01024', 1024),
    ('a new input', '891', 891),
    ('a new input', '878', 878),
]
