"""Compiles programs in a confined process of its own, which never runs one.

In a newly forked child, compiling costs twice as much, for the pages that it copies. Whatever is
not plain sailing here is left to the child, which then compiles as `python program.py` would.
"""

from __future__ import annotations

import functools
import marshal
import os
import re
import select
import signal
import struct
import types
from collections.abc import Callable
from typing import NoReturn

from casebook_limits import COMPILED, PROGRAM, SOURCE

LENGTH = struct.Struct("I")
LONGEST_WAIT = 1.0
LARGEST_SOURCE = 256 << 10
STEP_BYTES = 2
VARIANT_LINE = re.compile(rb"^N = ([1-9][0-9]?)$", re.MULTILINE)
# No program can know it, or its variant would replace a number of its own.
ANY_VARIANT = (1 << 64) + int.from_bytes(os.urandom(8), "little")


class Compiler:
    """The worker's end. It learns only how long the code is."""

    def __init__(self, confine: Callable[[], None]) -> None:
        self.confine = confine
        self.pid = self.requests = self.replies = 0

    def start(self) -> None:
        (requests, self.requests), (self.replies, replies) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            os.close(self.requests)
            serve(requests, replies, self.confine)
        os.close(requests)
        os.close(replies)

    def compile(self) -> int:
        """Puts the program's code at the start of COMPILED. Returns its length, or else 0."""
        if not self.pid:
            self.start()
        try:
            os.write(self.requests, b".")
            if select.select([self.replies], [], [], LONGEST_WAIT)[0]:
                return int(LENGTH.unpack(os.read(self.replies, LENGTH.size))[0])
        except (OSError, struct.error):
            pass
        self.stop()
        return 0

    def stop(self) -> None:
        if self.pid:
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)
            os.close(self.requests)
            os.close(self.replies)
            self.pid = 0


def serve(requests: int, replies: int, confine: Callable[[], None]) -> NoReturn:
    try:
        import warnings

        # A warning belongs in the program's own error output.
        warnings.simplefilter("error")
        source, compiled = os.open(SOURCE, os.O_RDONLY), os.open(COMPILED, os.O_WRONLY)
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        confine()
        while os.read(requests, 1):
            code = marshalled(os.pread(source, LARGEST_SOURCE + 1, 0))
            is_written = os.pwrite(compiled, code, 0) == len(code)
            os.write(replies, LENGTH.pack(len(code) if is_written else 0))
    finally:
        os._exit(1)


def marshalled(source: bytes) -> bytes:
    try:
        code = None if len(source) > LARGEST_SOURCE else as_variant(source) or portable(source)
        return marshal.dumps(code) if code else b""
    except Exception:
        return b""


def as_variant(source: bytes) -> types.CodeType | None:
    """A stage's variants differ only in the constant that is assigned to `N`."""
    line = VARIANT_LINE.search(source)
    if not line:
        return None
    code = for_any_variant(source[: line.start(1)] + b"%d" % ANY_VARIANT + source[line.end(1) :])
    if not code:
        return None
    constants = list(code.co_consts)
    constants[constants.index(ANY_VARIANT)] = int(line[1])
    return code.replace(co_consts=tuple(constants))


@functools.lru_cache(maxsize=6)
def for_any_variant(source: bytes) -> types.CodeType | None:
    """Nothing unless the line is a statement. It may lie in a string, or among arguments."""
    code = portable(source)
    return code if code and assigns_any_variant(code) else None


def assigns_any_variant(code: types.CodeType) -> bool:
    """Looks for the two steps among the bytes, since `dis` takes as long as compiling."""
    from opcode import EXTENDED_ARG, opmap

    try:
        loading = opmap["LOAD_CONST"], code.co_consts.index(ANY_VARIANT)
        storing = opmap["STORE_NAME"], code.co_names.index("N")
        at = code.co_code.index(bytes(loading + storing))
    except ValueError:
        return False
    is_a_step = at % STEP_BYTES == 0
    return is_a_step and (at == 0 or code.co_code[at - STEP_BYTES] != EXTENDED_ARG)


def portable(source: bytes) -> types.CodeType | None:
    code = compile(source, PROGRAM, "exec", dont_inherit=True)
    return None if has_set(code) else code


def has_set(code: types.CodeType) -> bool:
    """Marshalling can change the order in which a constant set is gone through."""
    return any(
        type(constant) is frozenset or (type(constant) is types.CodeType and has_set(constant))
        for constant in code.co_consts
    )
