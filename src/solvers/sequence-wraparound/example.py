# One list per variant. A fixture is (label, arrivals, expected).
fixtures = [
    [
        ('a clean wrap', [65534, 65535, 0, 1], [65534, 65535, 0, 1]),
        ('a wrap with losses', [65530, 4, 9], [65530, 4, 9]),
        ('a straggler after the wrap', [65534, 0, 65535, 1], [65534, 0, 1]),
        ('joined just after a wrap', [2, 65535, 3], [2, 3]),
        ('exactly half the range ahead', [0, 32768], [0]),
        ('in order', [1, 2, 3], [1, 2, 3]),
        ('a duplicate', [7, 7, 8], [7, 8]),
        ('one late packet', [10, 12, 11, 13], [10, 12, 13]),
    ],
]
