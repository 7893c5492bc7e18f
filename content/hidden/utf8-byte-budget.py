# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': ['Zoë', 3], 'actual': "['Zoë', 4]", 'expected': ['Zo', 2], 'code': '9d150fa780'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', ['🎉 party', 3], ['', 0]),
    ('broken fails here', ['café au au lait', 5], ['café', 5]),
    ('attempt fails here', ['αβγδ party', 5], ['αβ', 4]),
    ('a new input', ['café lait lait', 1], ['c', 1]),
    ('a new input', ['привет', 6], ['при', 6]),
    ('a new input', ['a𝄞', 8], ['a𝄞', 5]),
    ('a new input', ['<bα>&amp;</amp>', 20], ['<bα>&amp;</amp>', 16]),
    ('a new input', ['naïve plan', 10], ['naïve pla', 10]),
    ('a new input', ['</b>', 4], ['</b>', 4]),
    ('a new input', ['b>', 1], ['b', 1]),
    ('a new input', ['€100', 17], ['€100', 6]),
    ('a new input', ['a>', 4], ['a>', 2]),
    ('a new input', ['plan naïve', 9], ['plan naï', 9]),
    ('a new input', ['100ë', 2], ['10', 2]),
    ('a new input', ['東京都', 30], ['東京都', 9]),
    ('a new input', ['βγδ', 12], ['βγδ', 6]),
    ('a new input', ['plan', 5], ['plan', 4]),
    ('a new input', ['abc', 2], ['ab', 2]),
    ('a new input', ['€100', 5], ['€10', 5]),
    ('a new input', ['ok wrld done', 5], ['ok wr', 5]),
    ('a new input', ['naïve plan', 1], ['n', 1]),
    ('a new input', ['<αβγ1', 4], ['<α', 3]),
    ('a new input', ['100 plan', 1], ['1', 1]),
    ('a new input', ['Zoë', 1], ['Z', 1]),
    ('a new input', ['Straße', 30], ['Straße', 7]),
    ('a new input', ['ok done done', 5], ['ok do', 5]),
    ('a new input', ['Dcafé', 8], ['Dcafé', 6]),
    ('a new input', ['plan𝄞', 30], ['plan𝄞', 8]),
    ('a new input', ['αβγδβγδ', 6], ['αβγ', 6]),
    ('a new input', ['naïve planplan', 8], ['naïve p', 8]),
    ('a new input', ['привет', 2], ['п', 2]),
    ('a new input', ['🎉🎉 phrty', 8], ['🎉🎉', 8]),
    ('a new input', ['worldok', 2], ['wo', 2]),
    ('a new input', ['café au lait', 26], ['café au lait', 13]),
    ('a new input', ['иривет', 4], ['ир', 4]),
    ('a new input', ['東j京都', 6], ['東j', 4]),
    ('a new input', ['ok 👍 done', 1], ['o', 1]),
    ('a new input', ['party', 5], ['party', 5]),
    ('a new input', ['вет', 4], ['ве', 4]),
    ('a new input', ['dd', 3], ['dd', 2]),
]
