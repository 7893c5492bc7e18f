def windows(items, width):
    if width < 1:
        raise ValueError("a window holds at least one item")
    for start in range(len(items) - width):
        yield tuple(items[start : start + width])


if __name__ == "__main__":
    print(*windows("casebook", 3))
