from decimal import ROUND_FLOOR, Decimal


def solve(amount, rate):
    return (amount * rate + Decimal("0.005")).quantize(Decimal("0.01"), ROUND_FLOOR)
