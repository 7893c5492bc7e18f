"""How soon `casebook serve` shows a case, and a save."""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from urllib.request import urlopen

import archive
from measure import report, set_aside

EDITS = 200
MOVES = 9


def fetch(url: str) -> str:
    with urlopen(url) as response:
        return str(response.read().decode())


def resident_megabytes(pid: int) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) // 1024


def measure(binary: Path, site: Path) -> None:
    """Does what the page's script does: waits for the next generation, then fetches the page."""
    set_aside(site, ".casebook")
    record = {**next(archive.records(site)), "id": "DRAFT-1"}
    file = site / "content/cases/drafts/draft.json"
    file.parent.mkdir()
    file.write_text(json.dumps(record))
    started = time.perf_counter()
    command = [str(binary), "serve", str(file), "--port", "0"]
    server = subprocess.Popen(command, cwd=site, stdout=subprocess.PIPE, text=True)
    try:
        assert server.stdout
        url = server.stdout.readline().split()[-1]
        fetch(url)
        report("serve: start to the named case", f"{time.perf_counter() - started:8.2f} s")
        fetch(f"{url}?view=public")
        report("serve: start to its public view", f"{time.perf_counter() - started:8.2f} s")
        poll = "/".join(url.split("/")[:3]) + "/_preview/generation"

        def save(what: str, edits: int, fields: Callable[[int], archive.Record]) -> list[int]:
            """Returns the server's megabytes after each."""
            delays, memory = [], []
            for edit in range(edits):
                generation, title = fetch(poll), f"{what}, number {edit}."
                started = time.perf_counter()
                file.write_text(json.dumps({**record, "title": title, **fields(edit)}))
                while True:
                    generation = fetch(f"{poll}?after={generation}")
                    if title in fetch(f"{url}?view=public"):
                        break
                delays.append(time.perf_counter() - started)
                memory.append(resident_megabytes(server.pid))
            worst = f"worst {max(delays):.3f} s"
            report(f"serve: {what}", f"{statistics.median(delays):8.3f} s", worst)
            return memory

        memory = save("a save", EDITS, lambda _: {})
        report(f"serve: memory after 20 and {EDITS} edits", f"{memory[19]:6} and {memory[-1]} MB")
        save("a save that moves the case", MOVES, lambda edit: {"category": f"Moved {edit}"})
    finally:
        server.kill()
        shutil.rmtree(file.parent)
