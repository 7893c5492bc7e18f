from decimal import Decimal


def valid(given):
    amount, rate = given
    return all(type(number) is Decimal and abs(number) < 10**9 for number in (amount, rate))
