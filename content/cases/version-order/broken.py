def solve(versions):
    def rank(version):
        return version.split(".")

    return max(versions, key=rank)
