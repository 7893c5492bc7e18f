"""Runs a stage on its fixtures, judges each answer, and prints the table as JSON."""

import fractions
import json
import math
import numbers
import os
import re
import sys
import traceback
from typing import Any

from examples import accepts
from names import _Doctest
from plain import plain, shown
from stage import Stage, answer

RUNNER_FOLDER = os.path.dirname(__file__)
LOST = {
    "time": "did not finish",
    "memory": "ran out of memory",
    "output": "printed too much",
    "scratch": "wrote too much",
    "crash": "ended the interpreter",
}
LONGEST_WRONG_ANSWER = 20_000


def expects(expected: Any) -> str:
    return getattr(expected, "expects", "value")


def is_near(actual: Any, expected: Any, tolerance: dict[str, Any]) -> bool:
    if actual != actual or expected != expected:
        return bool(tolerance.get("nan_ok") and actual != actual and expected != expected)
    # Floats are compared as floats, as in pytest, and all else exactly.
    number: Any = float if float in (type(actual), type(expected)) else fractions.Fraction
    relative = number(tolerance.get("rel", 0 if "abs" in tolerance else 1e-6))
    allowed = max(relative * abs(number(expected)), number(tolerance.get("abs", 1e-12)))
    return bool(abs(number(actual) - number(expected)) <= allowed and abs(expected) != math.inf)


def matches(actual: Any, expected: Any, tolerance: Any = None) -> bool:
    if expects(expected) == "approx":
        return matches(actual, expected.value, expected.options)
    if isinstance(expected, (list, tuple)):
        kinds = type(expected) if tolerance is None else (list, tuple)
        if not isinstance(actual, kinds) or len(actual) != len(expected):
            return False
        return all(matches(actual[at], item, tolerance) for at, item in enumerate(expected))
    if isinstance(expected, dict):
        if not isinstance(actual, dict) or actual.keys() != expected.keys():
            return False
        return all(matches(actual[key], item, tolerance) for key, item in expected.items())
    pair = (actual, expected)
    are_numbers = all(isinstance(x, numbers.Number) and not isinstance(x, bool) for x in pair)
    try:
        return actual == expected or (
            tolerance is not None and are_numbers and is_near(actual, expected, tolerance)
        )
    except (ArithmeticError, ValueError):
        return False


def is_expected(error: BaseException, expected: Any) -> bool:
    names = {kind.__name__ for kind in type(error).__mro__}
    if "OSError" in names:
        names |= {"IOError", "EnvironmentError"}
    if expects(expected) != "raises" or names.isdisjoint(expected.names):
        return False
    try:
        return re.search(expected.match, str(error)) is not None
    except re.error as fault:
        print(f"The pattern {expected.match!r} is no regular expression: {fault}", file=sys.stderr)
        return False


def as_json(value: Any) -> Any:
    if expects(value) == "approx":
        return as_json(value.value)
    if expects(value) == "raises":
        return "raised " + value.names[0]
    if isinstance(value, (list, tuple)):
        return [as_json(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted((as_json(item) for item in value), key=repr)
    if isinstance(value, dict):
        keys = [as_json(key) for key in value]
        names = [key if isinstance(key, str) else json.dumps(key) for key in keys]
        return dict(zip(names, map(as_json, value.values())))
    return value if value is None or isinstance(value, (int, float, str)) else repr(value)


def cell(name: str, as_printed: Any, text: str) -> dict[str, Any]:
    """Returns a value's fields in a row. JSON has no tuples, sets or dates, so its repr is added
    wherever that says more."""
    is_kept = shown(json.loads(json.dumps(as_printed))) == text
    return {name: as_printed} if is_kept else {name: as_printed, name + "_repr": text}


def judge(returned: Any, expected: Any) -> dict[str, Any]:
    text = shown(returned)
    try:
        data = plain(returned)
        as_printed = as_json(data)
        json.dumps(as_printed)
    except Exception as error:
        note = f"The answer cannot be compared: {error}."
        return {**cell("actual", text, text), "passed": False, "note": note}
    passed = matches(data, expected)
    if not passed and len(text) > LONGEST_WRONG_ANSWER:
        as_printed = text = text[:LONGEST_WRONG_ANSWER] + "..."
    return {**cell("actual", as_printed, text), "passed": passed}


def print_traceback(error: BaseException) -> None:
    """Prints a traceback without the runner's own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [f for f in report.stack if os.path.dirname(f.filename) != RUNNER_FOLDER]
    print("".join(report.format()), end="", file=sys.stderr)


def observe(stage: Stage, given: Any, expected: Any, call: str) -> dict[str, Any]:
    """Runs one fixture, and returns its row without the label and the expected value."""
    try:
        returned = answer(stage, given, call)
    except BaseException as error:
        passed, text = is_expected(error, expected), "raised " + type(error).__name__
        if isinstance(error, MemoryError) and not passed:
            raise
        if not passed:
            print_traceback(error)
        row = {**cell("actual", text, text), "passed": passed}
        if not passed and expects(expected) == "raises":
            row["note"] = f"Its message is {str(error)[:200]!r}."
        return row
    if isinstance(given, _Doctest):
        text = returned[:LONGEST_WRONG_ANSWER]
        row = {**cell("actual", text, text), "passed": accepts(given, expected, returned)}
        return row if text else {**row, "note": "It printed nothing."}
    return judge(returned, expected)


def check(stage: Any, given: Any, expected: Any, call: str, keeps_input: bool) -> dict[str, Any]:
    """Like `observe`, and if the input has to be kept, fails a call that changes it."""
    before = shown(given)
    row = observe(stage, given, expected, call)
    if keeps_input and shown(given) != before:
        row.update(passed=False, note=f"It changed its input to {shown(given)[:2000]}.")
    return row


def run(code: dict[str, Any], file: str, table: list[Any], call: str, keeps_input: bool) -> int:
    """Loads a stage, prints its table and returns the exit code, which is 0 if all passed."""
    out, observations = sys.stdout, []
    try:
        stage = Stage(code, file)
    except Exception as error:
        print_traceback(error)
        return 1
    # Casebook and a bundle's rerun.py give each fixture its own time. After one is lost to a
    # limit they start the program again, and `begin` says which limit it was.
    begin = getattr(sys.modules.get("case_runner"), "begin", lambda position: None)
    for position, (label, args, expected) in enumerate(table):
        limit = begin(position)
        if limit:
            row = {**cell("actual", LOST[limit], LOST[limit]), "passed": False, "limit": limit}
        else:
            row = check(stage, args, expected, call, keeps_input)
        asked = cell("expected", as_json(expected), repr(expected))
        observations.append({"check": as_json(label), **row, **asked})
    begin(len(table))
    passed = all(row["passed"] for row in observations)
    table_out = os.fdopen(1, "w", closefd=False) if out.closed else out
    printed = json.dumps({"observations": observations, "passed": passed})
    print("\n" + printed, file=table_out, flush=True)
    return 0 if passed else 1


def run_file(path: str, entry: Any, modules: list[str], *checks: Any) -> int:
    """Calls `run` for a file of a bundle, with the modules that lie beside it."""

    def read(name: str) -> str:
        with open(os.path.join(os.path.dirname(path), name), encoding="utf-8-sig") as file:
            return file.read()

    file = os.path.basename(path)
    sources = {name: read(f"{name}.py") for name in modules}
    return run({"source": read(file), "entry": entry, "modules": sources}, file, *checks)
