# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': [Decimal('2.50'), Decimal('0.05')], 'actual': "Decimal('0.12')", 'expected': Decimal('0.13'), 'code': '408a416285'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', [Decimal('-10.25'), Decimal('0.18')], Decimal('-1.85')),
    ('broken fails here', [Decimal('10.25'), Decimal('0.02')], Decimal('0.21')),
    ('attempt fails here', [Decimal('-20.50'), Decimal('0.99')], Decimal('-20.30')),
    ('a new input', [Decimal('100000000.01'), Decimal('-0.01')], Decimal('-1000000.00')),
    ('a new input', [Decimal('0.66'), Decimal('2048.00')], Decimal('1351.68')),
    ('a new input', [Decimal('102.50'), Decimal('0.10')], Decimal('10.25')),
    ('a new input', [Decimal('2.50'), Decimal('-999999999.90')], Decimal('-2499999999.75')),
    ('a new input', [Decimal('11.00'), Decimal('999999999.99')], Decimal('10999999999.89')),
    ('a new input', [Decimal('-2499.99'), Decimal('20.00')], Decimal('-49999.80')),
    ('a new input', [Decimal('-4.00'), Decimal('256.00')], Decimal('-1024.00')),
    ('a new input', [Decimal('-0.09'), Decimal('-0.09')], Decimal('0.01')),
    ('a new input', [Decimal('0.00'), Decimal('-8.98')], Decimal('-0.00')),
    ('a new input', [Decimal('999999999.99'), Decimal('9.00')], Decimal('8999999999.91')),
    ('a new input', [Decimal('2500.01'), Decimal('0.05')], Decimal('125.00')),
    ('a new input', [Decimal('12.50'), Decimal('-999999999.95')], Decimal('-12499999999.38')),
    ('a new input', [Decimal('-10250.00'), Decimal('0.10')], Decimal('-1025.00')),
    ('a new input', [Decimal('100000000.01'), Decimal('-1.01')], Decimal('-101000000.01')),
    ('a new input', [Decimal('10000.01'), Decimal('0.05')], Decimal('500.00')),
    ('a new input', [Decimal('100000000.01'), Decimal('0.01')], Decimal('1000000.00')),
    ('a new input', [Decimal('999999999.98'), Decimal('0.02')], Decimal('20000000.00')),
    ('a new input', [Decimal('-0.99'), Decimal('10.00')], Decimal('-9.90')),
    ('a new input', [Decimal('0.01'), Decimal('-30.01')], Decimal('-0.30')),
    ('a new input', [Decimal('-269.99'), Decimal('-0.01')], Decimal('2.70')),
    ('a new input', [Decimal('5.00'), Decimal('512.00')], Decimal('2560.00')),
    ('a new input', [Decimal('256.00'), Decimal('99.99')], Decimal('25597.44')),
    ('a new input', [Decimal('-20.25'), Decimal('1000.00')], Decimal('-20250.00')),
    ('a new input', [Decimal('-1.91'), Decimal('999999999.99')], Decimal('-1909999999.98')),
    ('a new input', [Decimal('1100.01'), Decimal('-0.10')], Decimal('-110.00')),
    ('a new input', [Decimal('9.99'), Decimal('9.99')], Decimal('99.80')),
    ('a new input', [Decimal('-10.25'), Decimal('-999999999.90')], Decimal('10249999998.98')),
    ('a new input', [Decimal('-0.25'), Decimal('69.99')], Decimal('-17.50')),
    ('a new input', [Decimal('4.47'), Decimal('999999999.99')], Decimal('4469999999.96')),
    ('a new input', [Decimal('100000000.00'), Decimal('0.03')], Decimal('3000000.00')),
    ('a new input', [Decimal('0.01'), Decimal('4096.00')], Decimal('40.96')),
    ('a new input', [Decimal('17.70'), Decimal('512.01')], Decimal('9062.58')),
    ('a new input', [Decimal('-102.50'), Decimal('2.00')], Decimal('-205.00')),
    ('a new input', [Decimal('2048.00'), Decimal('-9.95')], Decimal('-20377.60')),
    ('a new input', [Decimal('102.40'), Decimal('0.08')], Decimal('8.19')),
    ('a new input', [Decimal('2.50'), Decimal('-10.04')], Decimal('-25.10')),
    ('a new input', [Decimal('-2501.99'), Decimal('-9.95')], Decimal('24894.80')),
]

domain = 'stated'

made_for = {'case': 'FA-90051', 'contracts': ['5ffe02a683']}
