def solve(readings):
    count = len(readings)
    mean = sum(readings) / count
    return sum(x * x for x in readings) / count - mean * mean
