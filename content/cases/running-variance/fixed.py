def solve(readings):
    count = len(readings)
    mean = sum(readings) / count
    return sum((x - mean) ** 2 for x in readings) / count
