"""A warm interpreter that forks once per program.

For each line of JSON on stdin it runs `program.py` from its folder, with output to files there, and
answers with a line of JSON. Only the child touches those files, so no program inherits
a trace of an earlier one. When stdin closes, however Casebook ended, the worker kills its
child and removes its folder.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import select
import shutil
import signal
import site
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from casebook_limits import FOLDER, PROGRAM, SCRATCH, SETTINGS, TICK, Clock, has_room, overrun
from casebook_program import Progress, Request, redirect_streams, run_request, skip_redundant_chmod
from casebook_sandbox import Sandbox

WARM_MODULES = ("bisect", "datetime", "decimal", "fractions", "heapq", "math", "unicodedata")

Reply = dict[str, Any]


class WorkerError(Exception):
    """A failure of the machine, which says nothing about the program."""


def supervise(
    pid: int, wait: Callable[[], int | None], progress: Progress, request: Request
) -> Reply:
    """Waits until a child exits or hits a limit, in which case the caller kills it. Each fixture
    has its own time limit, as does what follows them. `wait` returns None after a tick."""
    clock, timed_fixture = Clock(pid, request["seconds"]), Progress.NO_FIXTURE
    while (code := wait()) is None:
        clock.poll()
        if timed_fixture < progress.fixture() <= request["fixtures"]:
            timed_fixture = progress.fixture()
            clock.restart()
        if limit := overrun(pid) or ("time" if clock.is_expired() else None):
            return {"exit_code": None, "limit": limit}
    if limit := overrun():
        return {"exit_code": None, "limit": limit}
    return {"exit_code": code, "limit": "memory" if progress.ran_out_of_memory() else None}


class Forker:
    """Runs each program in a forked, confined child."""

    def __init__(self) -> None:
        import resource

        self.resource = resource
        inherited = [int(name) for name in os.listdir("/dev/fd")]
        os.closerange(3, max(inherited) + 1)
        self.progress = Progress()
        self.sandbox = Sandbox(SETTINGS["sandbox"]) if SETTINGS["sandbox"] else None
        if self.sandbox:
            skip_redundant_chmod()
        self.woken, wake = os.pipe()
        self.confined, self.confirm = os.pipe()
        for end in (wake, self.confined):
            os.set_blocking(end, False)
        signal.set_wakeup_fd(wake)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # Python would turn these into exceptions, which a program could pass off as its results.
        for fatal in (signal.SIGINT, signal.SIGXFSZ):
            signal.signal(fatal, signal.SIG_DFL)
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

    def confine(self) -> None:
        signal.set_wakeup_fd(-1)
        self.set_handler(signal.SIGCHLD, self.default_handler)
        self.limit(self.resource.RLIMIT_CORE, 0)
        self.limit(self.resource.RLIMIT_NOFILE, 256)
        self.limit(self.resource.RLIMIT_FSIZE, SETTINGS["file_bytes"])
        if sys.platform == "linux":
            self.limit(self.resource.RLIMIT_AS, SETTINGS["memory_bytes"])
        if self.sandbox:
            self.sandbox.enter()

    def child(self, request: Request) -> NoReturn:
        try:
            os.setpgid(0, 0)
            source = redirect_streams()
            self.confine()
            os.write(self.confirm, b".")
            os.closerange(3, 32)
            run_request(source, request, self.progress)
        finally:
            os._exit(1)

    def limit(self, kind: int, value: int) -> None:
        ceiling = self.resource.getrlimit(kind)[1]
        value = value if ceiling == self.resource.RLIM_INFINITY else min(value, ceiling)
        self.resource.setrlimit(kind, (value, value))

    def run(self, request: Request) -> Reply:
        pid = os.fork()
        if pid == 0:
            self.child(request)
        try:
            reply = supervise(pid, lambda: self.wait(pid), self.progress, request)
        finally:
            self.end(pid)
        try:
            os.read(self.confined, 1)
        except BlockingIOError:
            raise WorkerError("a program's limits could not be set") from None
        return reply

    def wait(self, pid: int) -> int | None:
        ready = select.select([0, self.woken], [], [], TICK)[0]
        if 0 in ready:
            raise WorkerError("Casebook is gone")
        if ready:
            os.read(self.woken, 64)
        ended, status = os.waitpid(pid, os.WNOHANG)
        return os.waitstatus_to_exitcode(status) if ended else None

    def end(self, pid: int) -> None:
        # Outside the sandbox a program may have started others.
        if not self.sandbox:
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            if os.waitpid(pid, os.WNOHANG)[0] == 0:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


class Spawner:
    """Runs each program in a new interpreter, on systems without fork."""

    def __init__(self) -> None:
        self.progress = Progress()

    def run(self, request: Request) -> Reply:
        import subprocess

        def wait() -> int | None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return child.wait(TICK)
            return None

        command = [sys.executable, "-S", "-s", "-B", __file__, sys.argv[1], json.dumps(request)]
        with subprocess.Popen(command) as child:
            try:
                return supervise(child.pid, wait, self.progress, request)
            finally:
                child.kill()


def read_request() -> Request | None:
    """Reads a request without `sys.stdin`, whose buffer a child would inherit."""
    line = b""
    while not line.endswith(b"\n"):
        if not (more := os.read(0, 4096)):
            return None
        line += more
    request: Request = json.loads(line)
    return request


def send_reply(reply: Reply) -> None:
    os.write(1, json.dumps(reply).encode() + b"\n")


def empty_scratch() -> None:
    """Empties the scratch folder. If that raises, Casebook starts another worker."""
    with os.scandir(SCRATCH) as entries:
        for entry in entries:
            remove = shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink
            remove(entry.path)


def serve(launcher: Forker | Spawner) -> None:
    while request := read_request():
        if not has_room(SETTINGS["scratch_bytes"] + SETTINGS["output_bytes"]):
            return send_reply({"full": None})
        launcher.progress.set(Progress.NO_FIXTURE)
        reply = launcher.run(request)
        # Something else filled the disk meanwhile, and the program's writes may have failed.
        if not reply["limit"] and not has_room(1):
            return send_reply({"full": None})
        send_reply({"ended": {**reply, "fixture": launcher.progress.fixture()}})
        empty_scratch()


def main() -> None:
    for name in SETTINGS["scripts"]:
        importlib.import_module(name)
    del sys.path[0]
    site.setquit()
    # The mode that `tempfile` gives, so that all of a program's files have the same one.
    os.umask(0o077)
    if sys.argv[2:]:
        run_request(redirect_streams(), json.loads(sys.argv[2]), Progress())
    try:
        # Only the loader needed them, and it has read them.
        if hasattr(os, "fork"):
            for name in SETTINGS["loader_variables"]:
                os.environ.pop(name, None)
        serve(Forker() if hasattr(os, "fork") else Spawner())
    except Exception as error:
        with contextlib.suppress(OSError):
            send_reply({"fault": str(error)})
    finally:
        os.chdir(os.path.dirname(FOLDER))
        shutil.rmtree(FOLDER, ignore_errors=True)


main()
