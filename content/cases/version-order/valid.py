import re

NUMBER = "(0|[1-9][0-9]*)"
VERSION = rf"{NUMBER}\.{NUMBER}\.{NUMBER}(-rc[1-9][0-9]?[0-9]?)?"


def valid(versions):
    return len(versions) > 0 and all(re.fullmatch(VERSION, version) for version in versions)
