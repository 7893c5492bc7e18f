"""How soon `casebook serve` shows a case, and a save."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

import archive
from measure import report, set_aside

EDITS = 100
OTHER_SAVES = 10
# A save rewrites this much of a `.jsonl`, which keeps the benchmark short.
TAIL_BYTES = 30 << 20
# As an author would, between two saves.
PAUSE_SECONDS = 0.3
GATED = {"member_only": {"stages": ["fixed"]}}


@dataclass
class Place:
    """An open Python case, and where it is stored."""

    record: archive.Record
    file: Path
    offset: int = 0
    following: bytes = b""

    def save(self, fields: archive.Record, added: list[archive.Record]) -> None:
        lines = [{**self.record, **fields}]
        if self.file.suffix == ".jsonl":
            lines += added
        elif added:
            self.file.with_name(f"{added[-1]['id']}.json").write_text(json.dumps(added[-1]))
        text = "".join(json.dumps(line) + "\n" for line in lines).encode() + self.following
        with self.file.open("r+b") as file:
            file.seek(self.offset)
            file.write(text)
            file.truncate()


def find_place(site: Path) -> Place:
    def is_open(record: archive.Record) -> bool:
        return archive.is_python(record) and "member_only" not in record

    for path in reversed(archive.sources(site)):
        with path.open("rb") as file:
            if path.suffix == ".jsonl":
                file.seek(-min(TAIL_BYTES, path.stat().st_size), os.SEEK_END)
                file.readline()
            while text := file.readline() if path.suffix == ".jsonl" else file.read():
                if is_open(record := json.loads(text)):
                    return Place(record, path, file.tell() - len(text), file.read())
    raise SystemExit("the site has no open Python record to edit")


def resident_megabytes(pid: int) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) // 1024


def time_saves(place: Place, headings: Iterable[str], server: int) -> None:
    """Each from the file's closing until the browser has drawn the new title."""
    added: list[archive.Record] = []

    def timed(what: str, saves: int, change: Callable[[int], archive.Record]) -> None:
        delays = []
        for number in range(saves):
            time.sleep(PAUSE_SECONDS)
            title = f"{what}, number {number}."
            place.save({"title": title, **change(number)}, added)
            started = time.perf_counter()
            next(heading for heading in headings if title in heading)
            delays.append(time.perf_counter() - started)
        remark = f"worst {max(delays):.3f} s, then {resident_megabytes(server)} MB"
        report(f"serve: {what}", f"{statistics.median(delays):8.3f} s", remark)

    def add(number: int) -> archive.Record:
        added.append({**place.record, "id": f"ADDED-{number + 1}", "variant": 100 + number})
        return {}

    timed("a save", EDITS, lambda _: {})
    timed("one that moves the case", OTHER_SAVES, lambda number: {"category": f"Moved {number}"})
    timed("one that changes gating", OTHER_SAVES, lambda number: {} if number % 2 else GATED)
    timed("one that adds a case", OTHER_SAVES, add)


def measure(binary: Path, site: Path) -> None:
    set_aside(site, ".casebook")
    place = find_place(site)
    name = place.record["id"].lower()
    started = time.perf_counter()
    command = [str(binary), "serve", str(place.file), "--port", "0"]
    server = subprocess.Popen(command, cwd=site, stdout=subprocess.PIPE, text=True)
    try:
        assert server.stdout
        url = urljoin(server.stdout.readline().split()[-1], f"/cases/{name[:-3]}/{name}.html")
        for what, view in (("the named case", "member"), ("its public view", "public")):
            urlopen(f"{url}?view={view}").close()
            report(f"serve: start to {what}", f"{time.perf_counter() - started:8.2f} s")
        watch = ["node", str(archive.REPOSITORY / "bench/reloads.js"), f"{url}?view=public"]
        with subprocess.Popen(
            watch, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as tab:
            assert tab.stdin and tab.stdout
            tab.stdout.readline()
            time_saves(place, tab.stdout, server.pid)
            tab.stdin.close()
    finally:
        server.kill()
