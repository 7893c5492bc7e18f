def valid(given):
    items, width = given
    return type(width) is int and width >= 1
