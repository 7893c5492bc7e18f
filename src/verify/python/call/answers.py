"""Call a program's `solve` on each input, and report what came of it as plain data.

The expected values stay outside this process, so a candidate can pass only by computing them.
"""

import ast
import inspect
import linecache
import sys
from typing import Any

from plain import plain, shown

NAME = "candidate.py"
OWN_OUTPUT_ENDS = "-- the candidate is loaded --"


def bound_name(statement: Any) -> Any:
    targets = getattr(statement, "targets", [None])
    return getattr(statement, "name", None) or getattr(targets[0], "id", None)


def load(source: str) -> Any:
    """A whole case program will do: its own checks, from its fixtures on, are left out."""
    linecache.cache[NAME] = (len(source), None, source.splitlines(keepends=True), NAME)
    module = ast.parse(source, NAME)
    defined = False
    for position, statement in enumerate(module.body):
        defined |= bound_name(statement) == "solve"
        if defined and bound_name(statement) == "fixtures":
            del module.body[position:]
            break
    candidate = sys.modules["candidate"] = type(sys)("candidate")
    candidate.__file__ = __file__
    try:
        exec(compile(module, NAME, "exec", dont_inherit=True), candidate.__dict__)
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


def outcome(solve: Any, given: Any, call: str) -> dict[str, Any]:
    positional, named = arguments(given, call)
    try:
        value = solve(*positional, **named)
    except MemoryError:
        raise
    except BaseException as error:
        kinds = [[kind.__module__, kind.__name__] for kind in type(error).__mro__]
        message = str(error).encode(errors="backslashreplace").decode()[:2000]
        return {"raised": {"kinds": kinds, "message": message, "args": literal(error.args)}}
    text = shown(value).encode(errors="backslashreplace").decode()[:20_000]
    return {"returned": {"literal": literal(value), "text": text}}


def answer_each(source: str, inputs: list[Any], call: str) -> None:
    runner = sys.modules["case_runner"]
    solve = load(source)
    call = settle_call(solve, inputs, call)
    for position, given in enumerate(inputs):
        limit, before = runner.begin(position), shown(given)
        result = {"lost": limit} if limit else outcome(solve, given, call)
        changed = literal(given) if shown(given) != before else None
        runner.report({"result": result, "changed_input": changed})
    runner.begin(len(inputs))
