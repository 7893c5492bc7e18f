"""Timing a command, and printing a figure."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Run:
    seconds: float
    megabytes: float
    cpu_seconds: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:8.2f} s {self.megabytes:6.0f} MB"


def run(command: Sequence[str | Path], folder: Path) -> Run:
    os.sync()  # so that one run does not pay for the writes of the last
    with tempfile.NamedTemporaryFile("r") as usage:
        # A child's peak memory starts from its parent's, and GNU time is small.
        timed = ["/usr/bin/time", "--format", "%M %U %S", "--output", usage.name, *command]
        started = time.perf_counter()
        ran = subprocess.run(
            timed, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        seconds = time.perf_counter() - started
        if ran.returncode != 0:
            raise SystemExit(f"{command} failed:\n{ran.stdout}")
        kilobytes, user, system = map(float, usage.read().split())
    return Run(seconds, kilobytes / 1024, user + system, ran.stdout)


def median(runs: Sequence[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def repeated(times: int, once: Callable[[], Run]) -> Run:
    return median([once() for _ in range(times)])


def set_aside(folder: Path, *names: str) -> None:
    """Move output out of the way. Deleting it would slow the next run: ext4 searches past
    recently freed inodes for every file that it makes."""
    for name in names:
        if (folder / name).exists():
            (folder / name).rename(Path(tempfile.mkdtemp(dir=folder, prefix="old-")) / name)


def report(what: str, figure: object, remark: str = "") -> None:
    print(f"{what:<44}{figure}  {remark}".rstrip(), flush=True)
