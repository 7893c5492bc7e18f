def solve(versions):
    def rank(version):
        return [int(part) for part in version.split(".")]

    return max(versions, key=rank)
