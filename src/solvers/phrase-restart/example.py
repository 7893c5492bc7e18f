# One list per variant. A fixture is (label, [document, phrase], expected).
fixtures = [
    [
        ('a doubled first word', ['the the end', 'the end'], 1),
        ('a false start', ['time out time out error', 'time out error'], 2),
        ('one repeat too many', ['very very very good', 'very very good'], 1),
        ('the later hit is reported', ['no no no way no no way', 'no no way'], 1),
        ('overlap in the middle', ['so ha ha ha ho then', 'ha ha ho'], 2),
        ('at the start', ['disk is full', 'disk is'], 0),
        ('at the end', ['the disk is full', 'is full'], 2),
        ('absent', ['the disk is full', 'disk full'], None),
    ],
]
