"""Copies values as plain data, and prints them."""

import datetime
import decimal
import fractions
import re
from typing import Any


def plain(value: Any, depth: int = 0) -> Any:
    """Returns a copy of built-in types only, so that no class decides for itself what it equals."""
    kind = type(value)
    if depth > 80:
        raise TypeError("it nests too deeply to be compared")
    if value is None or kind is bool:
        return value
    base: Any
    for base in (int, float, str, bytes):
        if issubclass(kind, base):
            return base.__getnewargs__(value)[0]
    for base in (list, tuple, set, frozenset):
        if issubclass(kind, base):
            return base(plain(item, depth + 1) for item in base.__iter__(value))
    if issubclass(kind, dict):
        return {plain(key, depth + 1): plain(item, depth + 1) for key, item in dict.items(value)}
    if kind is bytearray:
        return bytes(value)
    if issubclass(kind, decimal.Decimal):
        return decimal.Decimal(value)
    if issubclass(kind, fractions.Fraction):
        return fractions.Fraction(plain(value.numerator), plain(value.denominator))
    if issubclass(kind, datetime.timedelta):
        return datetime.timedelta(value.days, value.seconds, value.microseconds)
    if issubclass(kind, datetime.datetime):
        offset = value.utcoffset()
        zone = None if offset is None else datetime.timezone(offset)
        return datetime.datetime.combine(value.date(), value.time().replace(fold=0), zone)
    if issubclass(kind, datetime.date):
        return datetime.date(value.year, value.month, value.day)
    raise TypeError(f"an object of type {kind.__name__} is no plain value")


def shown(value: Any) -> str:
    """Returns a value's repr, without the addresses that differ from run to run."""
    try:
        text = repr(value)
    except Exception:
        return f"<{type(value).__name__} that cannot be printed>"
    try:
        plain(value)
    except Exception:
        return re.sub(r" at 0x[0-9a-fA-F]+", "", text)
    return text
