"""Call a program's `solve` on each input, and print one answer a line.

The expected values stay outside the sandbox, so a candidate can pass only by computing them.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
import io
import linecache
import math
import sys
from collections.abc import Callable
from typing import Any, SupportsFloat, SupportsInt

NAME = "candidate.py"


def load(source: str) -> Callable[..., Any]:
    """A whole case program will do: its own checks, from `fixtures` on, are left out."""
    linecache.cache[NAME] = (len(source), None, source.splitlines(keepends=True), NAME)
    module = ast.parse(source, NAME)
    defined = False
    for position, statement in enumerate(module.body):
        defined |= getattr(statement, "name", None) == "solve"
        targets = getattr(statement, "targets", [])
        if defined and any(getattr(target, "id", None) == "fixtures" for target in targets):
            del module.body[position:]
            break
    candidate = sys.modules["candidate"] = type(sys)("candidate")
    with contextlib.suppress(SystemExit):
        exec(compile(module, NAME, "exec", dont_inherit=True), candidate.__dict__)
    solve: Callable[..., Any] = candidate.solve
    return solve


def literal(value: Any) -> str:
    """Source for a plain value that equals this one."""
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, str):
        return ascii(str.__str__(value))
    if isinstance(value, float):
        return float.__repr__(value) if math.isfinite(value) else f"float('{float(value)}')"
    if isinstance(value, (list, tuple)):
        items = "".join(f"{literal(item)}," for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if isinstance(value, dict):
        return "{" + ",".join(f"{literal(k)}:{literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, SupportsInt) and isinstance(value, SupportsFloat):
        for plain in (int, float):
            equal: object = plain(value)
            if equal == value:
                return repr(equal)
    raise TypeError(f"no fixture expects {value!r}")


def call(solve: Callable[..., Any], args: Any, spread: bool) -> Any:
    """Pass the input as the case's own program does, unless `solve` takes it the other way."""
    forms = [args, [args]] if spread else [[args], args]
    for form in forms:
        try:
            inspect.signature(solve).bind(*form)
        except TypeError:
            continue
        return solve(*form)
    return solve(*forms[0])


def answer(source: str, inputs: list[Any], spread: bool) -> None:
    answers, sys.stdout = sys.stdout, io.StringIO()
    solve = load(source)
    for args in inputs:
        try:
            line = f"returned {literal(call(solve, args, spread))}"
        except (Exception, SystemExit) as error:
            line = " ".join(f"raised {type(error).__name__}: {error}".split())
        print(line, file=answers, flush=True)
