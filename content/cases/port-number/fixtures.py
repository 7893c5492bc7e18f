# One list per variant. A fixture is (label, text, expected).
fixtures = [
    [
        ('an underscore', '8_080', raises(ValueError)),
        ('full-width digits', '\uff14\uff14\uff13', raises(ValueError)),
        ('one past the last', '65536', raises(ValueError, match='range')),
        ('the last', '65535', 2**16 - 1),
        ('an ordinary port', '443', 443),
        ('the first', '1', 1),
    ],
    [
        ('a sign', '+22', raises(ValueError)),
        ('a line break', '25\n', raises(ValueError)),
        ('Devanagari digits', '\u096e\u0966', raises(ValueError)),
        ('nothing', '', raises(ValueError)),
        ('a leading zero', '080', 80),
        ('one before the first', '0', raises(ValueError, match='range')),
    ],
]
