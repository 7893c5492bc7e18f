"""The names that a table of fixtures uses, besides Python's own literals."""

import datetime as _datetime
from decimal import Decimal as _Decimal
from fractions import Fraction as _Fraction


class _approx:
    expects = "approx"

    def __init__(self, value: object, **options: object) -> None:
        self.value, self.options = value, options

    def __repr__(self) -> str:
        options = [f", {name}={value!r}" for name, value in self.options.items()]
        return f"approx({self.value!r}{''.join(options)})"


class _raises:
    expects = "raises"

    def __init__(self, *names: str, match: str = "") -> None:
        self.names, self.match = names, match

    def __repr__(self) -> str:
        names = f"({', '.join(self.names)})" if self.names[1:] else self.names[0]
        return f"raises({names}, match={self.match!r})" if self.match else f"raises({names})"


class _Doctest(str):
    """The code of a doctest example, or its output."""

    def __repr__(self) -> str:
        return str.__str__(self)
