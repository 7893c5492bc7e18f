"""Serves the practice page's requests, in the Python of a reader's browser.

It judges nothing itself. As for `casebook score`, an answer goes to `checks.py` or to the case's
own program, and a table is compared with its page as in a bundle's `rerun.py`.
"""

from __future__ import annotations

import copy
import datetime
import decimal
import fractions
import functools
import importlib
import json
import math
import os
import random
import sys
import tempfile
import traceback
from collections.abc import Callable
from typing import Any

import checks
import names
from answers import NAME, choose_style, describe, load, report_each, safe_repr, try_call
from plain import shown
from replay import Replayer, comparable, printed_by, run_live
from rerun import cell, essence, table_in
from stage import compiled, execute

Json = dict[str, Any]

LONGEST_SHOWN = 2000
# The names with which a page prints values, so that a reader can copy an input from it.
INPUT_NAMES = {
    "Decimal": decimal.Decimal,
    "Fraction": fractions.Fraction,
    "datetime": datetime,
    "inf": math.inf,
    "nan": math.nan,
}


class CaseRunner:
    """`sys.modules["case_runner"]`, which tells the page of each step."""

    def __init__(self, send: Callable[[str, str], None], lost: dict[str, str]) -> None:
        self.send, self.lost = send, lost
        self.imported: list[str] = []

    def begin(self, position: int) -> str | None:
        self.send("begin", str(position))
        return self.lost.get(str(position))

    def report(self, value: Any) -> None:
        self.send("report", json.dumps(value))

    def find_spec(self, name: str, *_: Any) -> None:
        """Restarts the clock for each standard module, which a browser has to compile first."""
        if name.partition(".")[0] in sys.stdlib_module_names and name not in self.imported:
            self.imported.append(name)
            self.send("restart clock", "")


class WatchedSolve:
    """A `solve` that remembers its last exception."""

    def __init__(self, solve: Any) -> None:
        self.__wrapped__, self.example_names = solve, getattr(solve, "example_names", {})
        self.error: BaseException | None = None

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        try:
            return self.__wrapped__(*positional, **named)
        except BaseException as error:
            self.error = error
            raise


class NotLoaded(Exception):
    """The reader's code cannot be called. It is invalid if it is not Python or lacks the entry."""

    def __init__(self, fault: Json, is_invalid: bool) -> None:
        self.report = {"not_loaded": fault, "is_invalid": is_invalid}


def clipped(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else text[:LONGEST_SHOWN] + "…"


def fault(error: BaseException) -> Json:
    """Describes an exception, with the last line of the reader's code that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == NAME]
    if isinstance(error, SyntaxError) and error.filename == NAME:
        return {"text": f"{type(error).__name__}: {error.msg}", "line": error.lineno}
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return {"text": clipped(text), "line": lines[-1] if lines else None}


def brief(value: Any, error: BaseException | None) -> str:
    return shown(value) if error is None else f"raised {type(error).__name__}"


def loaded(code: Json) -> WatchedSolve:
    try:
        compiled(code["source"], NAME)
    except (SyntaxError, ValueError) as error:
        raise NotLoaded(fault(error), is_invalid=True) from None
    try:
        return WatchedSolve(load(code))
    except MemoryError:
        raise
    except BaseException as error:
        found = fault(error)
        if isinstance(error, AttributeError) and found["line"] is None:
            found["text"] = f"It does not define {code.get('entry') or 'solve'}."
            raise NotLoaded(found, is_invalid=True) from None
        checks.print_traceback(error)
        raise NotLoaded(found, is_invalid=False) from None


def fixture_of(check: Json) -> Any:
    return eval(check["literal"], dict(vars(names)))


def row_by_program(solve: Any, fixture: Any, call: str, judge: Json, replayer: Replayer) -> Json:
    """Has the case's own program judge one answer."""
    given = copy.deepcopy(fixture[1])
    value, error = try_call(solve, given, call)
    answer = {"fixture": fixture, "call": judge["call"]}
    if safe_repr(given) != safe_repr(fixture[1]):
        answer["changed_input"] = given
    actual = brief(value, error)
    if error is not None:
        answer.update(describe(None, error)["raised"], args=error.args)
    else:
        try:
            answer["returned"] = comparable(value)
        except Exception:
            return checks.judge(value, fixture[2])
    table = table_in(replayer.printed(answer))
    labelled = [row for row in table if row.get("check") == checks.as_json(fixture[0])]
    rows = labelled or (table if len(table) == 1 else [])
    passed = bool(rows and rows[0].get("passed"))
    if error is not None and not passed:
        checks.print_traceback(error)
    note = None if rows or error is not None else "The case's own check crashes on it."
    return {"actual_repr": actual, "passed": passed, "note": note}


def result(row: Json, error: BaseException | None = None) -> Json:
    passed = bool(row.get("passed"))
    return {
        "actual": clipped(cell(row, "actual")),
        "passed": passed,
        "note": row.get("note"),
        "fault": fault(error) if error is not None and not passed else None,
    }


def results_in_program(code: Json, table: Json) -> list[Json]:
    """Runs the code inside a program that does more than pass each input to `solve`."""
    printed = printed_by(lambda: run_live(table["program"], table["n"], code["source"], 0))
    return [
        {**result(row), "label": str(row.get("check")), "expected": clipped(cell(row, "expected"))}
        for row in table_in(printed)
    ]


def score(runner: CaseRunner, code: Json, tables: list[Json], first: int, **_: Any) -> None:
    """Reports a list of results for each step, which is one check or one whole program."""
    steps: list[tuple[Json, Any]] = [
        (table, check)
        for table in tables
        for check in (table["checks"] if table["judge"] else [None])
    ]
    solve, current, call, replayer = loaded(code), None, "whole", None

    def run_step(position: int) -> list[Json]:
        nonlocal solve, current, call, replayer
        table, check = steps[position]
        judge = table["judge"]
        if not judge:
            return results_in_program(code, table)
        if table is not current:
            solve, current = (loaded(code) if current else solve), table
            inputs = [fixture_of(check)[1] for check in table["checks"]]
            call, replayer = choose_style(solve, inputs, judge["call"]), None
        fixture, solve.error = fixture_of(check), None
        if not check["is_judged_by_program"]:
            row = checks.check(solve, fixture[1], fixture[2], call, judge["keeps_input"])
            return [result(row, solve.error)]
        replayer = replayer or Replayer(table["program"], judge["literal_name"], table["number"])
        return [result(row_by_program(solve, fixture, call, judge, replayer), solve.error)]

    report_each(run_step, first, len(steps))


def rerun(runner: CaseRunner, code: Json, table: Json, on_page: str, **_: Any) -> None:
    """Runs a published stage, and reports where its table differs from the page's."""

    def run_stage() -> None:
        if "entry" not in code:
            module = sys.modules["__main__"] = type(sys)("__main__")
            return execute(code["source"], "program.py", module)
        fixtures, judge = list(map(fixture_of, table["checks"])), table["judge"]
        checks.run(code, "stage.py", fixtures, judge["call"], judge["keeps_input"])

    here, there = table_in(printed_by(run_stage)), json.loads(on_page)
    differences = []
    for at in range(max(len(here), len(there))):
        rows: list[Json] = [own[at] if at < len(own) else {} for own in (here, there)]
        if essence(rows[0]) != essence(rows[1]):
            texts = [clipped(cell(row, "actual")) if row else "no result" for row in rows]
            label = str((rows[1] or rows[0]).get("check"))
            differences.append({"label": label, "here": texts[0], "page": texts[1]})
    runner.report(differences)


def try_input(runner: CaseRunner, code: Json, text: str, call: str, **_: Any) -> None:
    """Reports the answer to a reader's input: a Python expression, or doctest code."""
    try:
        is_example = text.startswith(">>>")
        given = names._Doctest(text) if is_example else eval(text, dict(INPUT_NAMES))
    except Exception as error:
        return runner.report({"bad_input": fault(error)["text"]})
    solve, before = loaded(code), safe_repr(given)
    value, raised = try_call(solve, given, choose_style(solve, [given], call))
    note = None if safe_repr(given) == before else f"It changed its input to {shown(given)}."
    runner.report(
        result({"actual_repr": brief(value, raised), "note": note and clipped(note)}, raised)
    )


def preload(runner: CaseRunner, modules: list[str], **_: Any) -> None:
    for name in modules:
        printed_by(functools.partial(importlib.import_module, name))


def serve(text: str, send: Callable[[str, str], None]) -> str:
    """Serves one request, and returns the standard modules that it imported, as JSON."""
    request = json.loads(text)
    runner = CaseRunner(send, request.get("lost", {}))
    modules: dict[str, Any] = sys.modules
    finders: list[Any] = sys.meta_path
    modules["case_runner"] = runner
    finders.insert(0, runner)
    # Every request starts from one copy of the memory, and so with one state of `random`.
    random.seed()
    tempfile.tempdir = f"/tmp/{random.getrandbits(64):x}"
    os.mkdir(tempfile.tempdir)
    os.chdir(tempfile.tempdir)
    actions: dict[str, Callable[..., None]]
    actions = {"score": score, "rerun": rerun, "try": try_input, "preload": preload}
    try:
        actions[request["action"]](runner, **request)
    except NotLoaded as refusal:
        runner.report(refusal.report)
    except MemoryError:
        send("limit", "memory")
    finders.remove(runner)
    return json.dumps(runner.imported)


def server(send: Callable[[str, str], None]) -> Callable[[str], str]:
    """Returns `serve`, with the function that sends the page a message of some kind."""
    return functools.partial(serve, send=send)
