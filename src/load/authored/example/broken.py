def solve(year):
    return year % 4 == 0
