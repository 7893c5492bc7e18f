"""Call a `solve` on many inputs, alone or beside candidates, counting the lines that it runs."""

from __future__ import annotations

import collections
import decimal
import functools
import pickle
import sys
from collections.abc import Callable
from typing import Any

from answers import NAME, choose_style, describe, literal, load, report_each, safe_repr, try_call

# A candidate hangs once it has run this many times the reference's lines, plus the spare ones.
SLOWDOWN, SPARE_STEPS = 20, 3000
HANGS_PER_CANDIDATE = 2


class Hang(BaseException):
    pass


class Call:
    """One call, on its own copy of the input."""

    def __init__(self, solve: Any, original: Any, style: str, steps: int) -> None:
        self.original = original
        self.given = original if isinstance(original, str) else pickle.loads(pickle.dumps(original))
        self.lines: list[int] = []
        self.limit: str | None = None
        self.value: Any = None
        self.error: BaseException | None = None
        lines = self.lines

        def watch_line(frame: Any, event: str, _: Any) -> Any:
            lines.append(frame.f_lineno)
            if len(lines) > steps:
                raise Hang
            return watch_line

        sys.settrace(lambda frame, *_: watch_line if frame.f_code.co_filename == NAME else None)
        try:
            self.value, self.error = try_call(solve, self.given, style)
        except MemoryError:
            self.limit = "memory"
        finally:
            sys.settrace(None)
        if len(lines) > steps:
            self.limit = "time"
        # Calls with equal summaries behaved the same.
        self.summary = safe_repr((self.limit, self.error, self.value, self.given))

    def answer(self) -> dict[str, Any]:
        if self.limit:
            return {"result": {"lost": self.limit}, "changed_input": None}
        is_changed = safe_repr(self.given) != safe_repr(self.original)
        changed = literal(self.given) if is_changed else None
        return {"result": describe(self.value, self.error), "changed_input": changed}

    def path(self) -> list[int]:
        jumps = collections.Counter(zip(self.lines, self.lines[1:]))
        return [(start << 16 | end << 2 | min(n, 3)) % 2**32 for (start, end), n in jumps.items()]


def trace_each(code: dict[str, Any], inputs: list[Any], style: str, steps: int, first: int) -> None:
    """Reports the answer to each input, and the lines that gave it."""
    solve = load(code)
    style = choose_style(solve, inputs, style)

    def trace(at: int) -> dict[str, Any]:
        call = Call(solve, inputs[at], style, steps)
        return {"answer": call.answer(), "steps": len(call.lines), "path": call.path()}

    report_each(trace, first, len(inputs))


def report_lines(code: dict[str, Any], inputs: list[Any], style: str, first: int) -> None:
    """Reports the lines that loading the code and calling it on all the inputs run."""
    lines = set()

    def watch_line(frame: Any, event: str, _: Any) -> Any:
        lines.add(frame.f_lineno or 0)
        return watch_line

    def run_all(_: int) -> list[int]:
        sys.settrace(lambda frame, *_: watch_line if frame.f_code.co_filename == NAME else None)
        solve = load(code)
        chosen_style = choose_style(solve, inputs, style)
        for given in inputs:
            try_call(solve, given, chosen_style)
        sys.settrace(None)
        return sorted(lines)

    report_each(run_all, first, 1)


def differences(
    candidate: Any, positions: list[int], reference: Callable[[int], Call], style: str, enough: int
) -> list[Any]:
    found, hangs = [], 0
    for at in positions:
        right = reference(at)
        if right.limit:
            continue
        call = Call(candidate, right.original, style, SLOWDOWN * len(right.lines) + SPARE_STEPS)
        if call.summary != right.summary:
            found.append({"at": at, "reference": right.answer(), "candidate": call.answer()})
            hangs += bool(call.limit)
        if len(found) >= enough or hangs >= HANGS_PER_CANDIDATE:
            break
    return found


def compare_each(
    code: dict[str, Any],
    candidates: list[Any],
    inputs: list[Any],
    style: str,
    steps: int,
    enough: int,
    first: int,
) -> None:
    """Reports each candidate's differences, or null for one that cannot get through its inputs."""
    solve = load(code)
    style, own_context = choose_style(solve, inputs, style), decimal.getcontext()

    @functools.cache
    def reference(at: int) -> Call:
        with decimal.localcontext(own_context):
            return Call(solve, inputs[at], style, steps)

    def compare(position: int) -> list[Any] | None:
        candidate, positions = candidates[position]
        decimal.setcontext(decimal.Context())
        try:
            return differences(load(candidate), positions, reference, style, enough)
        except Exception:
            return None

    report_each(compare, first, len(candidates))
