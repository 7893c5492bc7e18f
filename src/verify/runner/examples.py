"""Runs and judges doctest examples. `doctest` is slow to import, so it is imported on first use."""

from __future__ import annotations

import re
import traceback
from typing import Any

from names import _Doctest

HEADING = "Traceback (most recent call last):\n"


def without_module(message: str) -> str:
    """Drops the module from an exception's name, since a stage is not in its original module."""
    return re.sub(r"^[\w.<>]+\.(?=\w+(:|$))", "", message, flags=re.MULTILINE, count=1)


def run_example(code: str, names: dict[str, Any]) -> _Doctest:
    """Runs the `>>>` lines of `code` with these globals, and returns what they print."""
    import doctest

    printed = []

    # The code comes without its expected output, so doctest reports all output as a failure.
    class Recorder(doctest.DocTestRunner):
        def report_failure(self, out: Any, test: Any, example: Any, got: str) -> None:
            printed.append(got)

        def report_unexpected_exception(
            self, out: Any, test: Any, example: Any, exc_info: Any
        ) -> None:
            kind, error, _ = exc_info
            if kind is MemoryError:
                raise error
            lines = traceback.format_exception_only(kind, error)
            message = "".join(line for line in lines if not line.startswith(" "))
            printed.append(HEADING + without_module(message))

    test = doctest.DocTestParser().get_doctest(code, {}, "examples", None, 0)
    test.globs = names
    Recorder(verbose=False).run(test, out=lambda _: None, clear_globs=False)
    return _Doctest(re.sub(r" at 0x[0-9a-fA-F]+", " at 0x...", "".join(printed)).removesuffix("\n"))


def accepts(code: str, wanted: str, printed: str) -> bool:
    """Tells whether doctest takes `printed` for the `wanted` output of the code."""
    import doctest

    examples = doctest.DocTestParser().get_examples(f"{code}\n{wanted}\n")
    if not examples:
        return False
    example, got = examples[-1], printed + "\n"
    flags = sum(flag for flag, is_set in example.options.items() if is_set)
    want = example.want
    if example.exc_msg is not None and got.startswith(HEADING):
        want, got = without_module(example.exc_msg), got.removeprefix(HEADING)
        if flags & doctest.IGNORE_EXCEPTION_DETAIL:
            want, got = (text.partition(":")[0].strip() for text in (want, got))
    elif got.startswith(HEADING):
        return False
    return doctest.OutputChecker().check_output(want, got, flags)
