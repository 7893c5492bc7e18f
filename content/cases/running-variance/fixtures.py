# One list per variant. A fixture is (label, readings, expected).
# The readings add up exactly, so that every Python version gives the same table.
fixtures = [
    [
        ('near a billion', [2.0**30, 2.0**30 + 1], approx(0.25)),
        ('from zero', [0.0, 1.0, 3.0], approx(14 / 9)),
        ('small readings', [2.0, 4.0, 9.0], approx(26 / 3)),
        ('one reading', [0.0], approx(0)),
    ],
    [
        ('timestamps', [2.0**31 - 2, 2.0**31 + 2], approx(4.0)),
        ('below zero', [-(2.0**32), -(2.0**32) + 6], approx(9.0)),
        ('from zero', [0.0, 0.5, 2.0], approx(13 / 18)),
        ('all alike', [0.0] * 4, approx(0)),
    ],
]
