def valid(readings):
    return len(readings) > 0 and all(type(x) is float and abs(x) < 1e12 for x in readings)
