# One list per variant. A fixture is (label, [amount, rate], expected).
fixtures = [
    [
        ('half above an even cent', [Decimal('2.50'), Decimal('0.05')], Decimal('0.13')),
        ('half above an odd cent', [Decimal('2.70'), Decimal('0.05')], Decimal('0.14')),
        ('a refund of half', [Decimal('-2.70'), Decimal('0.05')], Decimal('-0.14')),
        ('nothing to round', [Decimal('11.00'), Decimal('0.10')], Decimal('1.10')),
    ],
    [
        ('half above an even cent', [Decimal('10.25'), Decimal('0.10')], Decimal('1.03')),
        ('its refund', [Decimal('-10.25'), Decimal('0.10')], Decimal('-1.03')),
        ('just under half', [Decimal('10.24'), Decimal('0.10')], Decimal('1.02')),
        ('no tax', [Decimal('9.99'), Decimal('0')], Decimal('0.00')),
    ],
]
