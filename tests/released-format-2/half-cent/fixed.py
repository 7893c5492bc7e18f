from decimal import ROUND_HALF_UP, Decimal


def solve(amount, rate):
    return (amount * rate).quantize(Decimal("0.01"), ROUND_HALF_UP)
