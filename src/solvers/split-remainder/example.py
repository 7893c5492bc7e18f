# One list per variant. A fixture is (label, [cents, weights], expected).
fixtures = [
    [
        ('the last has the best claim', [100, [333, 333, 334]], [33, 33, 34]),
        ('all round down', [10, [33, 33, 34]], [3, 3, 4]),
        ('three equal ways', [100, [1, 1, 1]], [34, 33, 33]),
        ('the first has the best claim', [100, [2, 1]], [67, 33]),
        ('a last party of weight zero', [100, [1, 2, 0]], [33, 67, 0]),
        ('divides exactly', [900, [1, 1, 1]], [300, 300, 300]),
        ('one party', [1234, [5]], [1234]),
        ('nothing to split', [0, [1, 2]], [0, 0]),
    ],
]
