"""A warm interpreter that forks once per program.

For each byte on stdin it runs `source` from its folder, with output to `stdout` and `stderr`
there, and answers with one line: an exit status, `timeout`, or `fault` and a reason. Only the
child reads or writes those files, so no program inherits a trace of an earlier one. When stdin
closes, however Casebook ended, the worker kills its child and removes its folder.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import json
import linecache
import os
import select
import shutil
import signal
import site
import struct
import sys
import time
import traceback
import types
from typing import Any, NoReturn

PROGRAM = "program.py"
WARM_MODULES = ("bisect", "datetime", "decimal", "fractions", "heapq", "math", "unicodedata")
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 1, 22, 38, 2

FOLDER = os.path.dirname(os.path.abspath(__file__))
SCRATCH, SOURCE, STDOUT, STDERR = (
    os.path.join(FOLDER, name) for name in ("scratch", "source", "stdout", "stderr")
)
SETTINGS: dict[str, Any] = json.loads(sys.argv[1])


class Sandbox:
    """Applies the Landlock ruleset and the seccomp filters that Casebook prepared."""

    def __init__(self, settings: dict[str, Any]) -> None:
        import ctypes

        self.ctypes = ctypes
        self.libc = ctypes.CDLL(None, use_errno=True)
        self.libc.prctl.argtypes = self.libc.syscall.argtypes = [ctypes.c_long] * 5
        # Standard error is the one spare descriptor that a child can be given without unsafe code.
        self.ruleset = os.dup(2)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        self.restrict_self: int = settings["restrict_self"]
        self.own_pid = struct.pack("I", settings["own_pid"])
        self.program_filter = bytes.fromhex(settings["program_filter"])
        self.check(self.libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        for code in settings["worker_filters"]:
            self.install(bytes.fromhex(code))

    def check(self, result: int) -> None:
        if result != 0:
            raise OSError(self.ctypes.get_errno(), "the kernel refused the sandbox")

    def address(self, data: bytes) -> int:
        return int.from_bytes(bytes(self.ctypes.c_char_p(data)), sys.byteorder)

    def install(self, code: bytes) -> None:
        header = struct.pack("HP", len(code) // 8, self.address(code))
        self.check(self.libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self.address(header), 0, 0))

    def enter(self) -> None:
        self.check(self.libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        self.check(self.libc.syscall(self.restrict_self, self.ruleset, 0, 0, 0))
        self.install(self.program_filter.replace(self.own_pid, struct.pack("I", os.getpid())))


def take_over_streams() -> bytes:
    """Point the standard streams at this run's files, and return its source."""
    writing = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(STDOUT, writing), 1)
    os.dup2(os.open(STDERR, writing), 2)
    os.chdir(SCRATCH)
    with open(SOURCE, "rb", buffering=0) as file:
        return file.read()


def run_as_main(source: bytes) -> NoReturn:
    """Do what `python program.py` does, less the cost of tearing the interpreter down."""
    status = 0
    try:
        module = types.ModuleType("__main__")
        module.__file__ = PROGRAM
        sys.modules["__main__"], sys.argv = module, [PROGRAM]
        lines = source.decode(errors="replace").replace("\r\n", "\n").split("\n")
        linecache.cache[PROGRAM] = (len(source), None, [line + "\n" for line in lines], PROGRAM)
        exec(compile(source, PROGRAM, "exec", dont_inherit=True), module.__dict__)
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
        traceback.print_exception(type(error), error, frames)
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with contextlib.suppress(Exception):
            if stream is not None:
                stream.flush()
    os._exit(status)


class Forker:
    def __init__(self) -> None:
        import resource

        self.resource = resource
        inherited = [int(name) for name in os.listdir("/dev/fd")]
        os.closerange(3, max(inherited) + 1)
        self.sandbox = Sandbox(SETTINGS["sandbox"]) if SETTINGS["sandbox"] else None
        self.woken, wake = os.pipe()
        self.confined, self.confirm = os.pipe()
        for end in (wake, self.confined):
            os.set_blocking(end, False)
        signal.set_wakeup_fd(wake)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # `signal.signal` converts to enums, which would copy many pages in every child.
        plain = importlib.import_module("_signal")
        self.set_handler, self.default_handler = plain.signal, plain.SIG_DFL
        for name in WARM_MODULES:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        # The compiler sets itself up on first use, and a collection would copy every shared page.
        compile("pass", PROGRAM, "exec")
        gc.collect()
        gc.freeze()

    def child(self) -> NoReturn:
        try:
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            self.set_handler(signal.SIGCHLD, self.default_handler)
            source = take_over_streams()
            self.limit(self.resource.RLIMIT_CORE, 0)
            self.limit(self.resource.RLIMIT_NOFILE, 256)
            self.limit(self.resource.RLIMIT_FSIZE, SETTINGS["file_bytes"])
            if sys.platform == "linux":
                self.limit(self.resource.RLIMIT_AS, SETTINGS["memory_bytes"])
            if self.sandbox:
                self.sandbox.enter()
            os.write(self.confirm, b".")
            os.closerange(3, 32)
            run_as_main(source)
        finally:
            os._exit(1)

    def limit(self, kind: int, value: int) -> None:
        ceiling = self.resource.getrlimit(kind)[1]
        value = value if ceiling == self.resource.RLIM_INFINITY else min(value, ceiling)
        self.resource.setrlimit(kind, (value, value))

    def run(self) -> str:
        pid = os.fork()
        if pid == 0:
            self.child()
        status = self.wait(pid)
        # Outside the sandbox a program may have started others.
        if not self.sandbox:
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
        if status is None:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        try:
            os.read(self.confined, 1)
        except BlockingIOError:
            return "fault a program's limits could not be set"
        return "timeout" if status is None else str(os.waitstatus_to_exitcode(status))

    def wait(self, pid: int) -> int | None:
        """The child's status, or None once time is up or Casebook is gone."""
        deadline = time.monotonic() + SETTINGS["seconds"]
        while select.select([0, self.woken], [], [], max(0, deadline - time.monotonic()))[0] == [
            self.woken
        ]:
            os.read(self.woken, 64)
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                return status
        return None


def spawn() -> str:
    """Where there is no fork, each program gets a new interpreter."""
    import subprocess

    command = [sys.executable, "-S", "-s", "-B", __file__, sys.argv[1], "once"]
    try:
        return str(subprocess.run(command, timeout=SETTINGS["seconds"], check=False).returncode)
    except subprocess.TimeoutExpired:
        return "timeout"


def serve() -> None:
    run = Forker().run if hasattr(os, "fork") else spawn
    while os.read(0, 1):
        os.write(1, f"{run()}\n".encode())
        # A scratch folder that will not empty raises here, and Casebook starts another worker.
        with os.scandir(SCRATCH) as entries:
            for entry in entries:
                remove = shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink
                remove(entry.path)


def main() -> None:
    del sys.path[0]
    site.setquit()
    if sys.argv[2:] == ["once"]:
        run_as_main(take_over_streams())
    try:
        serve()
    except Exception as error:
        with contextlib.suppress(OSError):
            os.write(1, f"fault {error!r}\n".encode())
    finally:
        os.chdir(os.path.dirname(FOLDER))
        shutil.rmtree(FOLDER, ignore_errors=True)


main()
