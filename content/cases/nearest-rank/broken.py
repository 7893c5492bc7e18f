def solve(samples, percent):
    ranked = sorted(samples)
    index = len(ranked) * percent // 100
    return ranked[index]
