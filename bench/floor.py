"""What it costs only to write the files of a built site."""

from __future__ import annotations

import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from measure import report

# Any bytes do, since the file system does not compress them.
FILLING = memoryview(os.urandom(64 << 20))


def write(files: list[tuple[str, int]], folder: Path) -> None:
    for name, size in files:
        descriptor = os.open(f"{folder}/{name}", os.O_WRONLY | os.O_CREAT)
        os.write(descriptor, FILLING[:size])
        os.close(descriptor)


def measure(site: Path, build_seconds: float) -> None:
    """The same names and sizes, from memory, on all cores."""
    public, copy = site / "public", site / "floor"
    by_folder = {
        folder: [
            (os.path.relpath(path := f"{folder}/{name}", public), os.stat(path).st_size)
            for name in names
        ]
        for folder, _, names in os.walk(public)
    }
    os.sync()
    started = time.perf_counter()
    for folder in by_folder:
        (copy / os.path.relpath(folder, public)).mkdir(exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write, folder=copy), by_folder.values()))
    seconds = time.perf_counter() - started
    gigabytes = sum(size for files in by_folder.values() for _, size in files) / 1e9
    share = f"{gigabytes:.2f} GB, {seconds / build_seconds:.0%} of the build's time"
    report("only writing the same files", f"{seconds:8.2f} s", share)
