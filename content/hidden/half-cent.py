# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': [Decimal('0.01'), Decimal('0.50')], 'actual': "Decimal('0.00')", 'expected': Decimal('0.01'), 'code': '408a416285'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', [Decimal('3.50'), Decimal('0.99')], Decimal('3.47')),
    ('broken fails here', [Decimal('-4.65'), Decimal('0.10')], Decimal('-0.47')),
    ('attempt fails here', [Decimal('-2.50'), Decimal('0.03')], Decimal('-0.08')),
    ('a new input', [Decimal('0.10'), Decimal('1.00')], Decimal('0.10')),
    ('a new input', [Decimal('0.10'), Decimal('0.10')], Decimal('0.01')),
    ('a new input', [Decimal('-0.01'), Decimal('1.00')], Decimal('-0.01')),
    ('a new input', [Decimal('21.00'), Decimal('0.10')], Decimal('2.10')),
    ('a new input', [Decimal('0.40'), Decimal('0.40')], Decimal('0.16')),
    ('a new input', [Decimal('10.25'), Decimal('1.00')], Decimal('10.25')),
    ('a new input', [Decimal('-10.25'), Decimal('1.00')], Decimal('-10.25')),
    ('a new input', [Decimal('-2.49'), Decimal('0.20')], Decimal('-0.50')),
    ('a new input', [Decimal('2.70'), Decimal('0.45')], Decimal('1.22')),
    ('a new input', [Decimal('-4.52'), Decimal('0.05')], Decimal('-0.23')),
    ('a new input', [Decimal('5.12'), Decimal('0.10')], Decimal('0.51')),
    ('a new input', [Decimal('20.17'), Decimal('0.10')], Decimal('2.02')),
    ('a new input', [Decimal('-0.01'), Decimal('0.10')], Decimal('-0.00')),
    ('a new input', [Decimal('0.63'), Decimal('0.63')], Decimal('0.40')),
    ('a new input', [Decimal('-9.12'), Decimal('0.05')], Decimal('-0.46')),
    ('a new input', [Decimal('12.41'), Decimal('0.10')], Decimal('1.24')),
    ('a new input', [Decimal('-2.70'), Decimal('0.10')], Decimal('-0.27')),
    ('a new input', [Decimal('2.01'), Decimal('0.10')], Decimal('0.20')),
    ('a new input', [Decimal('-6.12'), Decimal('0.10')], Decimal('-0.61')),
    ('a new input', [Decimal('20.00'), Decimal('0.06')], Decimal('1.20')),
    ('a new input', [Decimal('-0.71'), Decimal('0.05')], Decimal('-0.04')),
    ('a new input', [Decimal('6.09'), Decimal('0.10')], Decimal('0.61')),
    ('a new input', [Decimal('-10.25'), Decimal('0.05')], Decimal('-0.51')),
    ('a new input', [Decimal('9.99'), Decimal('0.05')], Decimal('0.50')),
    ('a new input', [Decimal('2.53'), Decimal('0.10')], Decimal('0.25')),
    ('a new input', [Decimal('-2.70'), Decimal('0.41')], Decimal('-1.11')),
    ('a new input', [Decimal('19.31'), Decimal('0.11')], Decimal('2.12')),
    ('a new input', [Decimal('4.69'), Decimal('0.05')], Decimal('0.23')),
    ('a new input', [Decimal('-6.10'), Decimal('0.05')], Decimal('-0.31')),
    ('a new input', [Decimal('-0.18'), Decimal('0.10')], Decimal('-0.02')),
    ('a new input', [Decimal('0.75'), Decimal('0.75')], Decimal('0.56')),
    ('a new input', [Decimal('0.19'), Decimal('0.10')], Decimal('0.02')),
    ('a new input', [Decimal('-10.25'), Decimal('0.25')], Decimal('-2.56')),
    ('a new input', [Decimal('-10.25'), Decimal('0.51')], Decimal('-5.23')),
    ('a new input', [Decimal('2.47'), Decimal('0.05')], Decimal('0.12')),
    ('a new input', [Decimal('-7.01'), Decimal('0.05')], Decimal('-0.35')),
    ('a new input', [Decimal('10.24'), Decimal('0.16')], Decimal('1.64')),
]
