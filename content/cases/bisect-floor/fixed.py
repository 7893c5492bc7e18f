def solve(dates, moment):
    low, high = 0, len(dates) - 1
    while low < high:
        middle = (low + high + 1) // 2
        if dates[middle] <= moment:
            low = middle
        else:
            high = middle - 1
    return low
