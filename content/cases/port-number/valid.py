def valid(text):
    return type(text) is str
