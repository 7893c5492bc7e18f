# One list per variant. A fixture is (label, [text, budget], expected).
fixtures = [
    [
        ('just after an accent', ['naïve plan', 4], ['naï', 4]),
        ('between two kanji', ['東京都', 6], ['東京', 6]),
        ('inside a two-byte letter', ['café au lait', 4], ['caf', 3]),
        ('one byte short', ['Zoë', 3], ['Zo', 2]),
        ('three bytes of four', ['a𝄞', 4], ['a', 1]),
        ('plain ASCII', ['hello world', 5], ['hello', 5]),
        ('fits exactly', ['café', 5], ['café', 5]),
        ('room to spare', ['東京', 20], ['東京', 6]),
    ],
]
