def solve(text):
    if not (text.isascii() and text.isdigit()):
        raise ValueError("not a number")
    port = int(text)
    if not 1 <= port <= 65535:
        raise ValueError("out of range")
    return port
