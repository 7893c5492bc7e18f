# Hidden checks, from `casebook audit --write`. Only members get them.
format = 'casebook-hidden 1'

# This one is public: the mechanism's pages show it.
smallest_failing = {'input': ['a a b', 'a b '], 'actual': 'None', 'expected': 1, 'code': '816662c103'}

# A check is (label, input, expected). Remove any whose input is outside the contract.
checks = [
    ('broken fails here', ['error out error out time', 'error out time'], 2),
    ('broken fails here', [' to be to be to see', 'to be to see'], 2),
    ('attempt fails here', ['way way way no way way no', 'way way no'], 1),
    ('a new input', ['dial nine nine very very nine oee', 'not found'], None),
    ('a new input', ['a b c', 'a b c'], 0),
    ('a new input', ['a sb a b a b c', '  b a b c'], 3),
    ('a new input', ['out tme out time error', ' error'], 4),
    ('a new input', ['jersey york jersey york jersey new', 'jersey york jersey new'], 2),
    ('a new input', ['go go', 'found'], None),
    ('a new input', ['dial nine nine nine one', '  nine nine nine one'], 1),
    ('a new input', ['a b a b a b c', 'a b  c'], 4),
    ('a new input', ['go go go go team', ' go team'], 3),
    ('a new input', ['', 'a  yorrkb a b cm'], None),
    ('a new input', ['redtno foundd', 'redtno foundd'], 0),
    ('a new input', ['jersey york new york new jersey', 'new york new jersey'], 2),
    ('a new input', ['openthe file', 'file'], 1),
    ('a new input', [' to be', 'anything'], None),
    ('a new input', ['', 'o wnyoan '], None),
    ('a new input', ['no noo no way no no way', 'no no way'], 4),
    ('a new input', ['so ha ha ha ho then', 'so ha ha ha ho then'], 0),
    ('a new input', ['jerqey york jersey york jersey new', 'jersey york jersey new'], 2),
    ('a new input', ['so ha ha ha   then', 'ha ha ha'], 1),
    ('a new input', ['read a', 'only b only b c'], None),
    ('a new input', ['', 'a ything'], None),
    ('a new input', ['to be to bde to see', 'to be to see'], None),
    ('a new input', ['so ha ha ha ho then', 'dialnine nine nine one'], None),
    ('a new input', ['not non found', 'found found'], None),
    ('a new input', ['dial nine nine  nine one', 'one one'], None),
    ('a new input', ['new york new york new jersey', 'new york newnine one'], None),
    ('a new input', ['very very very good', 'go go go team'], None),
    ('a new input', ['very very very open', 'very very good'], None),
    ('a new input', ['go go go go team', 'gofull team'], None),
    ('a new input', ['go  b  go team', 'go go go team'], None),
    ('a new input', ['red red not  new fox', 'red fox'], None),
    ('a new input', ['very very very good', 'very veey good'], None),
    ('a new input', ['very very vegry open', 'good good good'], None),
    ('a new input', ['be besto to be  ee', 'be to be out'], None),
    ('a new input', ['new york new york new jersey', 'new york jersey way'], None),
    ('a new input', ['a b a b not', 'a  b c'], None),
    ('a new input', ['so haa ha ha ho then', 'ha ha ho'], 2),
]
