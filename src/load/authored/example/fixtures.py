# One list per variant. A fixture is (label, input, expected).
fixtures = [
    [
        ("a century", 1900, False),
        ("a fourth century", 2000, True),
        ("an ordinary leap year", 2024, True),
        ("a common year", 2023, False),
    ],
    [
        ("a century", 2100, False),
        ("a fourth century", 2400, True),
        ("an ordinary leap year", 1996, True),
        ("a common year", 1999, False),
    ],
    [
        ("a century", 1800, False),
        ("a fourth century", 1600, True),
        ("an ordinary leap year", 2004, True),
        ("a common year", 2026, False),
    ],
    [
        ("a century", 2200, False),
        ("a fourth century", 2800, True),
        ("an ordinary leap year", 2096, True),
        ("a common year", 2101, False),
    ],
    [
        ("a century", 1700, False),
        ("a fourth century", 1200, True),
        ("an ordinary leap year", 1904, True),
        ("a common year", 1901, False),
    ],
]
