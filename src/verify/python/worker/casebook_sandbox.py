"""Applies the Landlock ruleset and the seccomp filters that Casebook prepared."""

from __future__ import annotations

import os
import signal
import struct
import sys
from typing import Any

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 1, 22, 38, 2


class Sandbox:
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
