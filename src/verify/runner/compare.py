"""Call a `solve` on many inputs, alone or beside candidates, counting the lines that it runs."""

from __future__ import annotations

import collections
import decimal
import functools
import pickle
import sys
from collections.abc import Callable
from typing import Any

from answers import NAME, attempt, described, literal, load, report_each, settle_call, shown_quickly

# A candidate hangs once it has run this many times the reference's lines, and so many more.
SLOWER, SPARE_STEPS = 20, 3000
HANGS_PER_CANDIDATE = 2


class Hang(BaseException):
    pass


class Call:
    """One call, on its own copy of the input."""

    def __init__(self, solve: Any, original: Any, way: str, steps: int) -> None:
        self.original, self.given = original, pickle.loads(pickle.dumps(original))
        self.lines: list[int] = []
        self.lost: str | None = None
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
            self.value, self.error = attempt(solve, self.given, way)
        except MemoryError:
            self.lost = "memory"
        finally:
            sys.settrace(None)
        if len(lines) > steps:
            self.lost = "time"
        # Calls that share this did the same.
        self.summary = shown_quickly((self.lost, self.error, self.value, self.given))

    def answer(self) -> dict[str, Any]:
        if self.lost:
            return {"result": {"lost": self.lost}, "changed_input": None}
        is_changed = shown_quickly(self.given) != shown_quickly(self.original)
        changed = literal(self.given) if is_changed else None
        return {"result": described(self.value, self.error), "changed_input": changed}

    def path(self) -> list[int]:
        jumps = collections.Counter(zip(self.lines, self.lines[1:]))
        return [(start << 16 | end << 2 | min(n, 3)) % 2**32 for (start, end), n in jumps.items()]


def trace_each(source: str, inputs: list[Any], way: str, steps: int, first: int) -> None:
    """Reports the answer to each input, and the lines that gave it."""
    solve = load(source)
    way = settle_call(solve, inputs, way)

    def trace(at: int) -> dict[str, Any]:
        call = Call(solve, inputs[at], way, steps)
        return {"answer": call.answer(), "steps": len(call.lines), "path": call.path()}

    report_each(trace, first, len(inputs))


def differences(
    candidate: Any, tried: list[int], reference: Callable[[int], Call], way: str, enough: int
) -> list[Any]:
    found, hangs = [], 0
    for at in tried:
        right = reference(at)
        if right.lost:
            continue
        call = Call(candidate, right.original, way, SLOWER * len(right.lines) + SPARE_STEPS)
        if call.summary != right.summary:
            found.append({"at": at, "reference": right.answer(), "candidate": call.answer()})
            hangs += bool(call.lost)
        if len(found) >= enough or hangs >= HANGS_PER_CANDIDATE:
            break
    return found


def compare_each(
    source: str, candidates: list[Any], inputs: list[Any], way: str, steps: int, enough: int, first: int
) -> None:
    """Reports each candidate's differences, or null for one that cannot get through its inputs."""
    solve = load(source)
    way, own_context = settle_call(solve, inputs, way), decimal.getcontext()

    @functools.cache
    def reference(at: int) -> Call:
        with decimal.localcontext(own_context):
            return Call(solve, inputs[at], way, steps)

    def compare(position: int) -> list[Any] | None:
        candidate, tried = candidates[position]
        decimal.setcontext(decimal.Context())
        try:
            return differences(load(candidate), tried, reference, way, enough)
        except Exception:
            return None

    report_each(compare, first, len(candidates))
