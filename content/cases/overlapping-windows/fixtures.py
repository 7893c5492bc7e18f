fixtures = [
    [
        ("pairs", ([1, 2, 3, 4], 2), [(1, 2), (2, 3), (3, 4)]),
        ("as wide as the list", ([5, 6, 7], 3), [(5, 6, 7)]),
        ("single items", ([8, 9], 1), [(8,), (9,)]),
        ("wider than the list", ([1, 2], 3), []),
        ("no width", ([1, 2], 0), raises(ValueError)),
    ],
]
