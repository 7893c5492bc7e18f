"""Runs one program in a worker's child, as `python program.py` would."""

from __future__ import annotations

import atexit
import contextlib
import json
import linecache
import mmap
import os
import stat
import struct
import sys
import traceback
import types
from typing import Any, NoReturn

from casebook_limits import PROGRAM, PROGRESS, REPORTS, SCRATCH, SOURCE, STDERR, STDOUT, overrun

Request = dict[str, Any]

APPENDING = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
# Higher than the worker's own descriptors, which a child closes.
REPORTS_DESCRIPTOR = 200
# Stands for the value of `N` in a program that is compiled once for several variants.
VARIANT = "__variant__"


class Progress:
    """Memory shared with the worker: the current fixture, and whether memory ran out."""

    LAYOUT = struct.Struct("ii")
    NO_FIXTURE = -1

    def __init__(self) -> None:
        with open(PROGRESS, "r+b") as file:
            self.memory = mmap.mmap(file.fileno(), self.LAYOUT.size)

    def set(self, fixture: int, out_of_memory: bool = False) -> None:
        self.LAYOUT.pack_into(self.memory, 0, fixture, out_of_memory)

    def fixture(self) -> int:
        return int(self.LAYOUT.unpack_from(self.memory)[0])

    def ran_out_of_memory(self) -> bool:
        return bool(self.LAYOUT.unpack_from(self.memory)[1])


class CaseRunner:
    """`sys.modules["case_runner"]`, through which a program gives each fixture its own limits."""

    def __init__(self, progress: Progress, lost: dict[str, str]) -> None:
        self.progress, self.lost = progress, lost
        self.has_reported = False

    def begin(self, position: int) -> str | None:
        """Returns the limit that this fixture hit in an earlier run, if it is to be skipped."""
        flush_streams()
        # Exiting here blames the excess on the previous fixture, which caused it.
        if overrun():
            os._exit(1)
        self.progress.set(position)
        return self.lost.get(str(position))

    def report(self, value: Any) -> None:
        """Sends a value to Casebook, apart from the program's own streams."""
        self.has_reported = True
        line = json.dumps(value).encode() + b"\n"
        while line:
            line = line[os.write(REPORTS_DESCRIPTOR, line) :]


def redirect_streams() -> bytes:
    """Points the standard streams at this run's files, and returns its source."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(STDOUT, APPENDING), 1)
    os.dup2(os.open(STDERR, APPENDING), 2)
    os.dup2(os.open(REPORTS, APPENDING), REPORTS_DESCRIPTOR)
    os.chdir(SCRATCH)
    with open(SOURCE, "rb", buffering=0) as file:
        return file.read()


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with contextlib.suppress(Exception):
            if stream is not None:
                stream.flush()


def skip_redundant_chmod() -> None:
    """Makes `os.chmod` skip a mode that is already set, which is all that `shutil.copy` asks for.
    The sandbox refuses every real `chmod`, since it cannot tell which file is meant."""
    change_mode = os.chmod

    def chmod(path: Any, mode: int, **options: Any) -> None:
        if stat.S_IMODE(os.stat(path, **options).st_mode) != mode:
            change_mode(path, mode, **options)

    vars(os)["chmod"] = chmod


def report_reprs(names: dict[str, Any], runner: CaseRunner) -> None:
    """Reports the `repr`s in a published program's `observations`, which JSON would lose."""
    rows = names.get("observations")
    if type(rows) is list and not runner.has_reported:
        with contextlib.suppress(Exception):
            runner.report([[repr(row["actual"]), repr(row["expected"])] for row in rows])


def run_request(source: bytes, request: Request, progress: Progress) -> NoReturn:
    """Runs the program and exits, without the cost of tearing the interpreter down."""
    lines = source.decode(errors="replace").replace("\r\n", "\n").split("\n")
    linecache.cache[PROGRAM] = (len(source), None, [line + "\n" for line in lines], PROGRAM)
    if request["variants"]:
        run_variants(source, request["variants"], progress)
    os._exit(run_as_main(source, {}, CaseRunner(progress, request["lost"])))


def run_variants(source: bytes, variants: dict[str, Any], progress: Progress) -> NoReturn:
    """Runs the program once for each value of `N`, and marks in its output where each run ends.

    It stops at a run that writes to stderr, since a warning may be shown only once in a process.
    """
    digits, silent_size = variants["digits"], os.fstat(2).st_size
    text = source[: digits["start"]] + VARIANT.encode() + source[digits["end"] :]
    code = compile(text, PROGRAM, "exec", dont_inherit=True)
    for value in variants["values"]:
        status = run_as_main(code, {VARIANT: value}, CaseRunner(progress, {}))
        if os.fstat(2).st_size > silent_size:
            break
        for stream in (1, REPORTS_DESCRIPTOR):
            os.write(stream, b"\0%d\0" % status)
    os._exit(0)


def run_as_main(program: bytes | types.CodeType, names: dict[str, Any], runner: CaseRunner) -> int:
    """Runs a program as `__main__`, with these initial globals, and returns its exit code."""
    status = 0
    module = types.ModuleType("__main__")
    try:
        vars(module).update(names, __file__=SOURCE)
        modules: dict[str, Any] = sys.modules
        modules["__main__"], modules["case_runner"], sys.argv = module, runner, [SOURCE]
        if isinstance(program, bytes):
            program = compile(program, PROGRAM, "exec", dont_inherit=True)
        exec(program, module.__dict__)
    except SystemExit as stop:
        if isinstance(stop.code, int):
            status = stop.code & 0xFF
        elif stop.code is not None:
            status = 1
            print(stop.code, file=sys.stderr)
    except BaseException as error:
        status = 1
        frames = error.__traceback__.tb_next if error.__traceback__ else None
        # After a MemoryError there is no room to print until the program's data is gone.
        if isinstance(error, MemoryError):
            traceback.clear_frames(frames)
            module.__dict__.clear()
            runner.progress.set(runner.progress.fixture(), out_of_memory=True)
        traceback.print_exception(type(error), error, frames)
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    flush_streams()
    report_reprs(module.__dict__, runner)
    return status
