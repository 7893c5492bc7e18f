"""Call a program's `solve` on each input, and report what came of it as plain data.

The expected values stay outside this process, so a candidate can pass only by computing them.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import linecache
import sys
from collections.abc import Callable
from typing import Any

from plain import plain, shown

NAME = "candidate.py"
OWN_OUTPUT_ENDS = "-- the candidate is loaded --"


@functools.lru_cache(maxsize=1)
def compiled(source: str) -> Any:
    linecache.cache[NAME] = (len(source), None, source.splitlines(keepends=True), NAME)
    return compile(source, NAME, "exec", dont_inherit=True)


def load(source: str) -> Any:
    candidate = sys.modules["candidate"] = type(sys)("candidate")
    candidate.__file__ = sys.argv[0]
    try:
        exec(compiled(source), candidate.__dict__)
    except SystemExit:
        # It ran checks of its own, and what they printed is not the case's table.
        print(f"\n{OWN_OUTPUT_ENDS}")
    return candidate.solve


def arguments(given: Any, call: str) -> tuple[Any, Any]:
    if call == "keywords":
        return (), given
    return (given if call == "spread" else [given]), {}


def signature(solve: Any) -> inspect.Signature:
    """Gives its parameters without evaluating their annotations, whose names may not be defined."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(solve, annotation_format=Format.STRING)
    return inspect.signature(solve)


def settle_call(solve: Any, inputs: list[Any], call: str) -> str:
    """The case's own way, unless `solve` can take its inputs only in another."""

    def takes(given: Any, way: str) -> bool:
        try:
            positional, named = arguments(given, way)
            signature(solve).bind(*positional, **named)
        except (TypeError, ValueError):
            return False
        return True

    ways = (way for way in (call, "whole", "spread") if any(takes(x, way) for x in inputs))
    return next(ways, call)


def literal(value: Any) -> str:
    """Source for a plain copy of the value, or nothing if there can be none."""
    try:
        return ascii(plain(value))
    except Exception:
        return ""


def attempt(solve: Any, given: Any, call: str) -> tuple[Any, BaseException | None]:
    positional, named = arguments(given, call)
    try:
        return solve(*positional, **named), None
    except MemoryError:
        raise
    except BaseException as error:
        return None, error


def described(value: Any, error: BaseException | None) -> dict[str, Any]:
    if error is not None:
        kinds = [[kind.__module__, kind.__name__] for kind in type(error).__mro__]
        message = str(error).encode(errors="backslashreplace").decode()[:2000]
        return {"raised": {"kinds": kinds, "message": message, "args": literal(error.args)}}
    source = literal(value)
    text = source if source and shown_quickly(value) == source else shown(value)
    text = text.encode(errors="backslashreplace").decode()[:20_000]
    return {"returned": {"literal": source, "text": text}}


def shown_quickly(value: Any) -> str:
    """Good for telling whether a value has changed. It may hold addresses."""
    try:
        return repr(value)
    except Exception:
        return ""


def report_each(step: Callable[[int], Any], first: int, count: int) -> None:
    """Reports the result of each step from `first` on, and gives each its own time."""
    runner = sys.modules.pop("case_runner")
    for position in range(first, count):
        runner.begin(position)
        runner.report(step(position))
    runner.begin(count)


def answer_each(source: str, tables: list[list[Any]], call: str, first: int) -> None:
    """Calls `solve` on each input, and loads the source afresh for each table."""
    try:
        compiled(source)
    except (SyntaxError, ValueError) as error:
        result = {"uncompilable": str(error)}
        sys.modules["case_runner"].report({"result": result, "changed_input": None})
        return
    inputs = [given for table in tables for given in table]
    table_starts = set(itertools.accumulate(map(len, tables)))
    solve = load(source)
    call = settle_call(solve, inputs, call)

    def answer(position: int) -> dict[str, Any]:
        nonlocal solve
        if position > first and position in table_starts:
            solve = load(source)
        given = inputs[position]
        before = shown_quickly(given)
        result = described(*attempt(solve, given, call))
        changed = literal(given) if shown_quickly(given) != before else None
        return {"result": result, "changed_input": changed}

    report_each(answer, first, len(inputs))
