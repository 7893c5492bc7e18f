def solve(samples, percent):
    ranked = sorted(samples)
    index = max(-(-len(ranked) * percent // 100), 1) - 1
    return ranked[index]
