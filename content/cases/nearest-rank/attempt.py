def solve(samples, percent):
    ranked = sorted(samples)
    index = min(len(ranked) * percent // 100, len(ranked) - 1)
    return ranked[index]
