def solve(text):
    port = int(text)
    if not 1 <= port <= 65535:
        raise ValueError("out of range")
    return port
