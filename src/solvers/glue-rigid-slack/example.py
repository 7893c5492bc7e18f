# One list per variant. A fixture is (label, [natural, stretch, shrink, width, tolerance], expected).
fixtures = [
    [
        ('rigid line with slack', [100, 0, 5, 110, 200], ['underfull', 10000, 'very_loose']),
        ('regression: rigid line with slack', [62, 0, 4, 76, 200], ['underfull', 10000, 'very_loose']),
        ('regression: rigid line with slack', [91, 0, 10, 106, 500], ['underfull', 10000, 'very_loose']),
        ('regression: rigid line with slack', [80, 0, 11, 90, 100], ['underfull', 10000, 'very_loose']),
        ('half stretch ratio rounds 12.5 up', [100, 10, 5, 105, 200], ['ok', 13, 'decent']),
        ('exact natural width', [100, 10, 5, 100, 200], ['ok', 0, 'decent']),
        ('control layout', [69, 10, 7, 69, 100], ['ok', 0, 'decent']),
        ('control layout', [74, 6, 6, 67, 100], ['overfull', 1000000, 'tight']),
    ],
]
