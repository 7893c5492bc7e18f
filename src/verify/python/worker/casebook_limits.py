"""Measures what a program has used: time, output, and space in its scratch folder."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import time
from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
PROGRAM = "program.py"
SCRATCH, SOURCE, STDOUT, STDERR, REPORTS, PROGRESS = (
    os.path.join(FOLDER, name)
    for name in ("scratch", PROGRAM, "stdout", "stderr", "reports", "progress")
)
SETTINGS: dict[str, Any] = json.loads(sys.argv[1])
# Seconds between polls of a running program.
TICK: float = min(0.02, SETTINGS["seconds"] / 4)
# The size that an empty file or a folder counts as.
ENTRY_BYTES = 4096


class Clock:
    """Counts a program's time on a core and its time asleep, but not its wait for a core or a
    disk. Without /proc there is only the wall clock."""

    def __init__(self, pid: int, seconds: float | None) -> None:
        self.seconds = min(seconds or SETTINGS["seconds"], SETTINGS["seconds"])
        self.tasks = f"/proc/{pid}/task"
        self.process = f"/proc/{pid}/stat"
        self.last_poll = time.monotonic()
        self.asleep = self.started_at = self.used = 0.0

    def poll(self) -> None:
        now = time.monotonic()
        passed, self.last_poll = now - self.last_poll, now
        if not os.path.exists("/proc/self/task"):
            self.used += passed
            return
        # A thread can end between the listing and the reading.
        with contextlib.suppress(OSError):
            user, system = read_stat(self.process)[11:13]
            busy = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
            self.used = busy + self.asleep
            states = {read_stat(f"{self.tasks}/{task}/stat")[0] for task in os.listdir(self.tasks)}
            if not states & {b"R", b"D"}:
                # A long gap means that the worker itself had to wait.
                self.asleep += min(passed, 2 * TICK)

    def restart(self) -> None:
        self.started_at = self.used

    def is_expired(self) -> bool:
        return bool(self.used - self.started_at > self.seconds)


def read_stat(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.read().rpartition(b")")[2].split()


def overrun(pid: int | None = None) -> str | None:
    """Returns the limit on space that the program has exceeded, if any."""
    if os.stat(STDOUT).st_size + os.stat(STDERR).st_size > SETTINGS["output_bytes"]:
        return "output"
    if os.stat(REPORTS).st_size >= SETTINGS["file_bytes"]:
        return "output"
    room: int = SETTINGS["scratch_bytes"] - (deleted_bytes(pid) if pid else 0)
    return "scratch" if scratch_exceeds(room) else None


def scratch_exceeds(room: int) -> bool:
    folders = [SCRATCH]
    while folders and room >= 0:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    room -= max(ENTRY_BYTES, entry.stat(follow_symlinks=False).st_size)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # What cannot be measured could hold anything.
            return True
    return room < 0


def deleted_bytes(pid: int) -> int:
    """Returns the size of the files that the program has deleted and still holds open."""
    sizes = {}
    with contextlib.suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd"):
            found = os.stat(f"/proc/{pid}/fd/{name}")
            if found.st_nlink == 0:
                sizes[found.st_ino] = found.st_size
    return sum(sizes.values())


def has_room(needed: int) -> bool:
    if not hasattr(os, "statvfs"):
        return True
    disk = os.statvfs(FOLDER)
    has_inodes = disk.f_files == 0 or disk.f_favail > 0
    return has_inodes and disk.f_bavail * disk.f_frsize >= needed
