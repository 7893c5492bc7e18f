"""Call a program's `solve` on each input, and report each result as plain data.

The expected values stay outside this process, so a candidate can pass only by computing them.
"""

from __future__ import annotations

import inspect
import itertools
import sys
from collections.abc import Callable
from typing import Any

from names import _Doctest
from plain import plain, shown
from stage import Stage, answer, arguments, compiled, execute

NAME = "candidate.py"
OWN_OUTPUT_ENDS = "-- the candidate is loaded --"


def load(code: dict[str, Any]) -> Any:
    """Returns the function to call: a stage's entry, or a self-contained program's `solve`."""
    if "entry" in code:
        return Stage(code, NAME)
    candidate = sys.modules["candidate"] = type(sys)("candidate")
    try:
        execute(code["source"], NAME, candidate)
    except SystemExit:
        # It ran checks of its own, and what they printed is not the case's table.
        print(f"\n{OWN_OUTPUT_ENDS}")
    return candidate.solve


def signature(solve: Any) -> inspect.Signature:
    """Returns the signature without evaluating annotations, whose names may not be defined."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(solve, annotation_format=Format.STRING)
    return inspect.signature(solve)


def choose_style(solve: Any, inputs: list[Any], call: str) -> str:
    """Returns the case's call style, unless `solve` accepts its inputs only in another."""

    def takes(given: Any, style: str) -> bool:
        try:
            positional, named = arguments(given, style)
            signature(solve).bind(*positional, **named)
        except (TypeError, ValueError, LookupError):
            return False
        return True

    inputs = [given for given in inputs if not isinstance(given, _Doctest)]
    styles = (style for style in (call, "whole", "spread") if any(takes(x, style) for x in inputs))
    return next(styles, call)


def literal(value: Any) -> str:
    """Returns source for a plain copy of the value, or "" if there can be none."""
    try:
        return ascii(plain(value))
    except Exception:
        return ""


def try_call(solve: Any, given: Any, call: str) -> tuple[Any, BaseException | None]:
    try:
        return answer(solve, given, call), None
    except MemoryError:
        raise
    except BaseException as error:
        return None, error


def describe(value: Any, error: BaseException | None) -> dict[str, Any]:
    if error is not None:
        kinds = [[kind.__module__, kind.__name__] for kind in type(error).__mro__]
        message = str(error).encode(errors="backslashreplace").decode()[:2000]
        return {"raised": {"kinds": kinds, "message": message, "args": literal(error.args)}}
    source = literal(value)
    text = source if source and safe_repr(value) == source else shown(value)
    text = text.encode(errors="backslashreplace").decode()[:20_000]
    return {"returned": {"literal": source, "text": text}}


def safe_repr(value: Any) -> str:
    """Returns a `repr` for telling whether a value has changed. It may hold addresses."""
    try:
        return repr(value)
    except Exception:
        return ""


def report_each(step: Callable[[int], Any], first: int, count: int) -> None:
    """Reports the result of each step from `first` on, and gives each its own time limit."""
    runner = sys.modules.pop("case_runner")
    for position in range(first, count):
        runner.begin(position)
        runner.report(step(position))
    runner.begin(count)


def answer_each(code: dict[str, Any], tables: list[list[Any]], call: str, first: int) -> None:
    """Calls `solve` on each input, and loads the source afresh for each table."""
    try:
        compiled(code["source"], NAME)
    except (SyntaxError, ValueError) as error:
        result = {"uncompilable": str(error)}
        sys.modules["case_runner"].report({"result": result, "changed_input": None})
        return
    inputs = [given for table in tables for given in table]
    table_starts = set(itertools.accumulate(map(len, tables)))
    solve = load(code)
    call = choose_style(solve, inputs, call)

    def answer_one(position: int) -> dict[str, Any]:
        nonlocal solve
        if position > first and position in table_starts:
            solve = load(code)
        given = inputs[position]
        before = safe_repr(given)
        result = describe(*try_call(solve, given, call))
        changed = literal(given) if safe_repr(given) != before else None
        return {"result": result, "changed_input": changed}

    report_each(answer_one, first, len(inputs))
