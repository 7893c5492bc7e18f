def valid(given):
    samples, percent = given
    return len(samples) > 0 and type(percent) is int and 0 <= percent <= 100
