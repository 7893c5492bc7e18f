"""Run each stage in this folder as it ran for its page, print its table, and compare the two.

Exits 0 only if every source and every table is the page's. There is no sandbox here.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PAGE = json.loads((HERE / "page.json").read_bytes())
MB = 1 << 20


class Runner:
    """An authored program tells it which fixture is next, and asks whether to pass it over."""

    def __init__(self, folder: Path, lost: dict[str, str]) -> None:
        self.folder, self.lost = folder, lost

    def begin(self, position: int) -> str | None:
        sys.stdout.flush()
        if overrun(self.folder):
            os._exit(1)
        with open(self.folder / "progress", "ab") as progress:
            progress.write(b".")
        return self.lost.get(str(position))


def be_the_program(program: str, folder: str, lost: str) -> None:
    modules: dict[str, Any] = sys.modules
    modules["case_runner"] = Runner(Path(folder), json.loads(lost))
    os.umask(0o077)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (PAGE["memory_mb"] * MB,) * 2)
    del sys.path[0]
    if "runner" in PAGE:
        sys.argv[1:], program = [program], str(HERE / PAGE["runner"])
    runpy.run_path(program, run_name="__main__")


def overrun(folder: Path) -> str | None:
    with contextlib.suppress(OSError):
        if sum((folder / name).stat().st_size for name in ("out", "err")) > PAGE["output_mb"] * MB:
            return "output"
        sizes = (max(4096, path.lstat().st_size) for path in (folder / "scratch").rglob("*"))
        if sum(sizes) > PAGE["scratch_mb"] * MB:
            return "scratch"
    return None


def run_once(program: Path, lost: dict[str, str], folder: Path) -> tuple[str | None, int]:
    """The limit that ended it, if any, and how many fixtures it began."""
    scratch, progress = folder / "scratch", folder / "progress"
    scratch.mkdir()
    progress.touch()
    kept = {
        name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ
    }
    environment = {**kept, **PAGE["environment"], "HOME": str(scratch), "TMPDIR": str(scratch)}
    arguments = [str(HERE / "rerun.py"), str(program), str(folder), json.dumps(lost)]
    with open(folder / "out", "wb") as out, open(folder / "err", "wb") as err:
        command = [sys.executable, "-s", "-B", *arguments]
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, cwd=scratch, env=environment
        )
    begun, since, limit = 0, time.monotonic(), None
    while child.poll() is None and not limit:
        time.sleep(0.01)
        if progress.stat().st_size > begun:
            begun, since = progress.stat().st_size, time.monotonic()
        limit = overrun(folder) or ("time" if time.monotonic() - since > PAGE["seconds"] else None)
    child.kill()
    child.wait()
    if last_words(folder).startswith("MemoryError"):
        limit = "memory"
    return limit or overrun(folder), progress.stat().st_size


def last_words(folder: Path) -> str:
    return (folder / "err").read_text("utf-8", "replace").strip().rpartition("\n")[2]


def table_in(stdout: str) -> list[Any]:
    for start in reversed([at for at, character in enumerate(stdout) if character == "{"]):
        with contextlib.suppress(ValueError, KeyError, TypeError):
            return list(json.JSONDecoder().raw_decode(stdout, start)[0]["observations"])
    return []


def run(program: Path, fixtures: int) -> tuple[list[Any], str]:
    """Its table, or why it has none. A fixture that meets a limit fails alone."""
    lost: dict[str, str] = {}
    while True:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            limit, begun = run_once(program, lost, folder)
            if not 0 < begun <= fixtures or str(begun - 1) in lost:
                if limit:
                    return [], f"it met its {limit} limit"
                return table_in((folder / "out").read_text("utf-8", "replace")), last_words(folder)
            lost[str(begun - 1)] = limit or "crash"


def essence(row: Any) -> str:
    # Which limit a runaway call meets first depends on the machine.
    keys = ("check", "expected", "passed") + (() if "limit" in row else ("actual",))
    return json.dumps([row.get(key) for key in keys], sort_keys=True)


def cell(row: Any, name: str) -> str:
    return str(row.get(name + "_repr", repr(row.get(name))))


def say(line: str) -> None:
    print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), flush=True)


def show(stage: str, on_page: list[Any]) -> bool:
    table, mishap = run(HERE / f"{stage}.py", len(on_page))
    passes = sum(bool(row.get("passed")) for row in table)
    verdict = "passes" if table and passes == len(table) else "fails"
    say(f"{stage}: {verdict}, " + (f"{passes} of {len(table)}" if table else f"no table: {mishap}"))
    agrees = len(table) == len(on_page)
    width = min(40, max((len(str(row.get("check"))) for row in table), default=0))
    for row, shown in zip(table, on_page + [{}] * len(table)):
        is_alike = essence(row) == essence(shown)
        agrees &= is_alike
        row = {**shown, **row} if is_alike and "limit" not in row else row
        line = f"{row.get('check')!s:{width}}  {cell(row, 'actual')}"
        expected = cell(row, "expected")
        say(f"  passed  {line}" if row.get("passed") else f"  FAILED  {line}  expected {expected}")
        if "note" in row:
            say(f"          {row['note']}")
        if not is_alike:
            say(f"          but the page has {cell(shown, 'actual') if shown else 'no result'}")
    say("  This agrees with the page." if agrees else "  This does NOT agree with the page.")
    print()
    return agrees


def altered_files() -> list[str]:
    lines = (line.split("  ", 1) for line in (HERE / "SHA256SUMS").read_text().splitlines())
    return [
        name
        for digest, name in lines
        if hashlib.sha256((HERE / name).read_bytes()).hexdigest() != digest
    ]


def main() -> int:
    vars(sys)["stdout"].reconfigure(errors="backslashreplace")
    agreements = [show(stage, run["observations"]) for stage, run in PAGE["runs"].items()]
    for name in altered_files():
        say(f"{name} has been altered: it is not the page's.")
        agreements.append(False)
    agrees = all(agreements)
    say("Everything agrees with the page." if agrees else "This does NOT agree with the page.")
    return 0 if agrees else 1


if sys.argv[1:]:
    be_the_program(*sys.argv[1:])
else:
    sys.exit(main())
