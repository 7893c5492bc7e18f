def solve(amount, rate):
    return round(amount * rate, 2)
