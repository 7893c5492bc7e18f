def solve(versions):
    def rank(version):
        release, _, candidate = version.partition("-rc")
        return [int(part) for part in release.split(".")], int(candidate or 10**9)

    return max(versions, key=rank)
