"""Call a program's `solve` on each input, and report what came of it as plain data.

The expected values stay outside this process, so a candidate can pass only by computing them.
"""

from __future__ import annotations

import functools
import inspect
import linecache
import sys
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


def settle_call(solve: Any, inputs: list[Any], call: str) -> str:
    """The case's own way, unless `solve` can take its inputs only in another."""

    def takes(given: Any, way: str) -> bool:
        try:
            positional, named = arguments(given, way)
            inspect.signature(solve).bind(*positional, **named)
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


def answer_each(source: str, tables: list[list[Any]], call: str, stops_at_loss: bool) -> None:
    runner = sys.modules["case_runner"]
    try:
        compiled(source)
    except (SyntaxError, ValueError) as error:
        runner.report({"result": {"uncompilable": str(error)}, "changed_input": None})
        return
    position, settled = 0, None
    for inputs in tables:
        solve = load(source)
        settled = settled or settle_call(solve, sum(tables, []), call)
        for given in inputs:
            limit, before = runner.begin(position), shown_quickly(given)
            result = {"lost": limit} if limit else described(*attempt(solve, given, settled))
            changed = literal(given) if shown_quickly(given) != before else None
            runner.report({"result": result, "changed_input": changed})
            position += 1
            if limit and stops_at_loss:
                return
    runner.begin(position)
