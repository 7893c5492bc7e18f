def solve(readings):
    count, first = len(readings), readings[0]
    readings[:] = [x - first for x in readings]
    mean = sum(readings) / count
    return sum(x * x for x in readings) / count - mean * mean
