def solve(dates, moment):
    low, high = 0, len(dates) - 1
    while low < high:
        middle = (low + high) // 2
        if dates[middle] <= moment:
            low = middle + 1
        else:
            high = middle - 1
    return low
