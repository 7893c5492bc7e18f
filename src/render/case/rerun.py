"""Run each stage in this folder as it ran for its page, print its table, and compare the two.

It exits 0 only if every source and every table is the page's. There is no sandbox here.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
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
MB = 1 << 20


@functools.cache
def page() -> Any:
    return json.loads((HERE / "page.json").read_bytes())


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

        resource.setrlimit(resource.RLIMIT_AS, (page()["memory_mb"] * MB,) * 2)
    del sys.path[0]
    if "runner" in page():
        sys.argv[1:], program = [program], str(HERE / page()["runner"])
    runpy.run_path(program, run_name="__main__")


def overrun(folder: Path) -> str | None:
    with contextlib.suppress(OSError):
        if (
            sum((folder / name).stat().st_size for name in ("out", "err"))
            > page()["output_mb"] * MB
        ):
            return "output"
        sizes = (max(4096, path.lstat().st_size) for path in (folder / "scratch").rglob("*"))
        if sum(sizes) > page()["scratch_mb"] * MB:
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
    environment = {**kept, **page()["environment"], "HOME": str(scratch), "TMPDIR": str(scratch)}
    arguments = [str(HERE / "rerun.py"), "--child", str(program), str(folder), json.dumps(lost)]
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
        limit = overrun(folder) or (
            "time" if time.monotonic() - since > page()["seconds"] else None
        )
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


def show(name: str, program: Path, fixtures: int, on_page: list[Any]) -> list[Any]:
    """Runs a program, prints its table beside the rows that a page has for it, and returns it."""
    table, mishap = run(program, fixtures)
    passes = sum(bool(row.get("passed")) for row in table)
    verdict = "passes" if table and passes == len(table) else "fails"
    detail = f"{passes} of {len(table)} passed" if table else f"no table: {mishap}"
    say(f"{name}: {verdict}, {detail}")
    width = min(40, max((len(str(row.get("check"))) for row in table), default=0))
    for row, shown in zip(table, on_page + [{}] * len(table)):
        is_alike = essence(row) == essence(shown)
        row = {**shown, **row} if is_alike and "limit" not in row else row
        line = f"{row.get('check')!s:{width}}  {cell(row, 'actual')}"
        expected = cell(row, "expected")
        say(f"  passed  {line}" if row.get("passed") else f"  FAILED  {line}  expected {expected}")
        if "note" in row:
            say(f"          {row['note']}")
        if shown and not is_alike:
            say(f"          but the page has {cell(shown, 'actual')}")
    return table


def agrees_with_page(stage: str, on_page: list[Any]) -> bool:
    table = show(stage, HERE / f"{stage}.py", len(on_page), on_page)
    agrees = list(map(essence, table)) == list(map(essence, on_page))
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


def rerun_all() -> bool:
    runs = page()["runs"].items()
    agreements = [agrees_with_page(stage, run["observations"]) for stage, run in runs]
    for name in altered_files():
        say(f"{name} has been altered: it is not the page's.")
        agreements.append(False)
    agrees = all(agreements)
    say("Everything agrees with the page." if agrees else "This does NOT agree with the page.")
    if "broken.py" in altered_files():
        say("To try it as your own repair, run: python3 rerun.py broken.py")
    return agrees


def try_repair(file: Path) -> bool:
    fixtures = max(len(run["observations"]) for run in page()["runs"].values())
    table = show(file.name, file.resolve(), fixtures, [])
    if not table:
        say("Start from a copy of broken.py in this folder, and keep all that you do not repair.")
    passes = bool(table) and all(row.get("passed") for row in table)
    if passes:
        say(f"To try the other checks that this bundle has: casebook score . {file.name}")
    return passes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    about_file = "run your own repair instead, and exit 0 if it passes: an edited copy of broken.py"
    parser.add_argument("file", nargs="?", type=Path, help=about_file)
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        be_the_program(*arguments.child)
        return 0
    if arguments.file and not arguments.file.is_file():
        parser.error(f"there is no file {arguments.file}; copy broken.py to it, and edit that")
    vars(sys)["stdout"].reconfigure(errors="backslashreplace")
    return 0 if (try_repair(arguments.file) if arguments.file else rerun_all()) else 1


if __name__ == "__main__":
    sys.exit(main())
