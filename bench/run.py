#!/usr/bin/env python3
"""Measure Casebook's release build. Needs Linux, GNU time, and for `build`, Hugo or micromamba."""

from __future__ import annotations

import argparse
import itertools
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import archive
import floor
import preview
from measure import Run, median, repeated, report, run, set_aside

TARGET = archive.REPOSITORY / "target"
BINARY = TARGET / "release/casebook"
PARTS = (
    "build",
    "hugo",
    "rebuild",
    "search",
    "checkout",
    "authored",
    "python",
    "cold-python",
    "serve",
    "sealed",
    "audit",
    "import",
)
REBUILDS = 3
AUTHORED_MECHANISMS = 2000
PYTHON_SAMPLE = 1000
MEMBERS = 1000
UNSEALED_PAGES = 20
AUDITED = 100
CANDIDATES_PER_STAGE = 10
IMPORTED_GCD = "def gcd(a, b):\n    while b:\n        a, b = b, a % b\n    return {}\n"
IMPORTED_CALLS = (10, 10_000)


def find_hugo() -> str:
    installed = TARGET / "tools/hugo/bin/hugo"
    if not shutil.which("hugo") and not installed.exists():
        create = ["micromamba", "create", "-qy", "-p", str(installed.parents[1])]
        subprocess.run([*create, "-c", "conda-forge", "hugo"], check=True)
    return shutil.which("hugo") or str(installed)


def cold(site: Path, *arguments: str, binary: Path = BINARY) -> Run:
    set_aside(site, "public", ".casebook")
    return run([binary, *arguments], site)


def compare(what: str, once: Callable[[Path], Run], runs: int, baseline: Path | None) -> Run:
    """Report a command's median, and the baseline's if there is one. The two binaries take turns,
    so that both meet the same machine."""
    binaries = [BINARY, baseline] if baseline else [BINARY]
    rounds = [[once(binary) for binary in binaries] for _ in range(runs)]
    ours, *others = map(median, zip(*rounds))
    report(what, ours, f"{ours.cpu_seconds:.1f} s of CPU")
    for theirs in others:
        report("  the baseline", theirs, f"we take {ours.seconds / theirs.seconds:.2f} of its time")
    return ours


def compare_cold(site: Path, arguments: str, runs: int, baseline: Path | None) -> Run:
    def once(binary: Path) -> Run:
        return cold(site, *arguments.split(), binary=binary)

    return compare(f"cold {arguments}", once, runs, baseline)


def hugo(site: Path, runs: int, ours: Run) -> None:
    hugo_site = site.with_name("hugo")
    archive.make_hugo_site(site, hugo_site)

    def once() -> Run:
        set_aside(hugo_site, "public")
        return run([find_hugo(), "--quiet"], hugo_site)

    theirs = repeated(runs, once)
    report("Hugo, plain pages", theirs, f"we take {ours.seconds / theirs.seconds:.2f} of its time")


def rebuild(site: Path, binary: Path) -> None:
    arguments = ("build", "--python", "off", "--base-url", "https://example.org/")
    report("cold build, with search", cold(site, *arguments, binary=binary))
    unchanged = partial(run, [binary, *arguments], site)

    def edited(edit: Callable[[archive.Record], None]) -> Run:
        archive.edit_first(site, edit)
        return unchanged()

    def source(record: archive.Record) -> None:
        archive.with_comment(record, "attempt", f"edited at {time.time()}")

    def prose(record: archive.Record) -> None:
        record["contract"] += " again"

    unchanged()  # so that none is timed with the folders out of memory
    for what, once in (
        ("nothing changed", unchanged),
        ("one source changed", partial(edited, source)),
        ("one word changed", partial(edited, prose)),
    ):
        again = repeated(REBUILDS, once)
        report(f"rebuild, {what}", again, again.output.split("files: ")[1].split(",")[0])


def search(site: Path) -> None:
    """Of the site as `rebuild` left it."""
    words = [word for word in next(archive.records(site))["contract"].split() if word.isalpha()]
    queries = [*words[:4], f"q={words[0]}&repair=open", "+".join(words[:3])]
    script = archive.REPOSITORY / "bench/search.js"
    print(run(["node", script, site / "public", *queries], site).output, end="")


def checkout(site: Path) -> None:
    """A copy of the binary, in a copy of the site with its caches and its output."""
    arguments = ("build", "--python", "off")
    cold(site, *arguments)
    copy = site.with_name("checkout")
    for folder in ("content", ".casebook", "public"):
        shutil.copytree(site / folder, copy / folder, copy_function=shutil.copy)
    again = run([shutil.copy(BINARY, copy), *arguments], copy)
    report("rebuild, in a new checkout", again, again.output.split("cases: ")[1].split("\n")[0])


def authored(site: Path) -> None:
    folders = site.with_name("authored")
    archive.make_authored(folders, AUTHORED_MECHANISMS)
    arguments = ("build", "--python", "off")
    cold(folders, *arguments)
    again = repeated(REBUILDS, partial(run, [BINARY, *arguments], folders))
    report(f"rebuild, {5 * AUTHORED_MECHANISMS} authored cases", again)


def python(site: Path, runs: int, baseline: Path | None) -> None:
    """Warm workers against a new interpreter per program, on a sample of the archive."""
    sample = list(itertools.islice(filter(archive.is_python, archive.records(site)), PYTHON_SAMPLE))
    small = site.with_name("python")
    (small / "content/cases").mkdir(parents=True)
    (small / "content/cases/all.json").write_text(json.dumps(sample))
    # A virtual environment has none of the start-up hooks that installed packages add.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", small / "venv"], check=True)
    interpreter = str(small / "venv/bin/python")
    programs = [stage["source"] for case in sample for stage in case["implementations"].values()]
    started = time.perf_counter()
    for source in programs:
        (small / "program.py").write_text(source, encoding="utf-8")
        command = [interpreter, "-I", "-S", "program.py"]
        subprocess.run(command, cwd=small, capture_output=True, check=False)
    plain_seconds = time.perf_counter() - started
    report(f"{len(programs)} programs, a new interpreter each", f"{plain_seconds:8.2f} s")
    for jobs in (1, 2):
        ours = compare_cold(small, f"check --python venv/bin/python --jobs {jobs}", runs, baseline)
        report("  against a new interpreter each", f"{plain_seconds / ours.seconds:8.1f} times")


def sealed(site: Path, runs: int) -> None:
    """A cold build for many members against one for none, and what a member then waits."""
    for number in range(MEMBERS):
        add = [str(BINARY), "members", "add", f"Member {number}"]
        link = subprocess.run(add, cwd=site, capture_output=True, text=True, check=True).stdout
    listed, unlisted = site / "members.toml", site / "members.unused"
    build = partial(cold, site, "build", "--python", "off", "--no-search")
    without, with_members = [], []
    for _ in range(runs):
        listed.rename(unlisted)
        without.append(build())
        unlisted.rename(listed)
        with_members.append(build())
    plain, ours = median(without), median(with_members)
    report("cold build, no members", plain, f"{plain.cpu_seconds:.1f} s of CPU")
    more = f"{ours.seconds / plain.seconds - 1:.0%} more time, {ours.cpu_seconds:.1f} s of CPU"
    report(f"cold build, {MEMBERS} members", ours, more)

    public = site / "public"
    sizes = [path.stat().st_size for path in public.glob("sealed/?/*.bin")]
    report(
        "sealed files", f"{len(sizes):8}", f"{sum(sizes) / max(len(sizes), 1) / 1000:.0f} KB each"
    )
    gated = (page for page in public.glob("cases/*/*.html") if b"data-sealed" in page.read_bytes())
    pages = [str(page.relative_to(public)) for page in itertools.islice(gated, UNSEALED_PAGES)]
    waited = run(
        ["node", archive.REPOSITORY / "bench/unseal.js", public, link.strip(), *pages], site
    )
    report("from a file's arrival to its repair", waited.output.strip())
    listed.unlink()


def audit(site: Path) -> None:
    """Audit a sample of the mechanisms, score their own stages, and verify the hidden checks."""
    families: dict[str, list[archive.Record]] = {}
    for case in filter(archive.is_python, archive.records(site)):
        if case["family"] in families or len(families) < AUDITED:
            families.setdefault(case["family"], []).append(case)
    small = site.with_name("audit")
    (small / "content/cases").mkdir(parents=True)
    for number, cases in enumerate(families.values()):
        (small / f"content/cases/{number}.json").write_text(json.dumps(cases))
    report("check, cold, with no hidden checks", cold(small, "check"))

    # Workers' time counts as the command's, since it waits for them.
    each = [run([BINARY, "audit", cases[0]["id"]], small) for cases in families.values()]
    seconds = sorted(audited.cpu_seconds for audited in each)
    report(
        "audit, CPU for one mechanism",
        f"{statistics.median(seconds):8.2f} s",
        f"worst {seconds[-1]:.2f} s",
    )
    whole = cold(small, "audit", "--write")
    report(f"audit --write, {len(families)} mechanisms", whole, f"{whole.cpu_seconds:.0f} s of CPU")
    report("check, cold, with them", cold(small, "check"))

    # A comment makes each candidate a new one.
    lines = [
        json.dumps({"id": cases[0]["id"], "solution": f"# {number}\n{stage['source']}"})
        for cases in families.values()
        for stage in cases[0]["implementations"].values()
        for number in range(CANDIDATES_PER_STAGE)
    ]
    (small / "predictions.jsonl").write_text("\n".join(lines))
    scored = cold(small, "score", "--predictions", "predictions.jsonl")
    report(f"score, {len(lines)} candidates", scored, f"{len(lines) / scored.seconds:.0f} a second")


def import_bug(site: Path, runs: int) -> None:
    """Import a small bug into a new site and into this one, with few tested calls and with many."""
    (site / "old_gcd.py").write_text(IMPORTED_GCD.format("a"))
    (site / "gcd.py").write_text(IMPORTED_GCD.format("abs(a)"))
    run([BINARY, "init", "new"], site)
    run([BINARY, "check", "--python", "off"], site)  # so that the archive's index is cached

    def once(root: str, calls: int) -> Run:
        tests = f"from gcd import gcd\nfor n in range({calls}): gcd(12, 5 - n)"
        files = ["--broken", "old_gcd.py", "--fixed", "gcd.py", "--entry", "gcd"]
        command = ["import", "gcd", "--root", root, *files, "--", sys.executable, "-c", tests]
        imported = run([BINARY, *command], site)
        shutil.rmtree(site / root / "content/cases/gcd")
        return imported

    for where, root in (("a new site", "new"), ("this site", ".")):
        for calls in IMPORTED_CALLS:
            report(
                f"import into {where}, {calls} calls", repeated(runs, partial(once, root, calls))
            )


def prepare(scratch: Path, given: str) -> Path:
    """A site of our own to write in and edit."""
    site = Path(tempfile.mkdtemp(dir=scratch)) / "site"
    if given.isdigit():
        archive.make(BINARY, site, int(given))
    else:
        shutil.copytree(Path(given) / "content", site / "content")
    return site


def measure(site: Path, parts: list[str], runs: int, baseline: Path | None) -> None:
    if "build" in parts or "hugo" in parts:
        built = compare_cold(site, "build --python off --no-search", runs, baseline)
        floor.measure(site, built.seconds)
        if "hugo" in parts:
            hugo(site, runs, built)
    if "rebuild" in parts:
        if baseline:
            print("the baseline:")
            rebuild(site, baseline)
            print("this build:")
        rebuild(site, BINARY)
    for part in (search, checkout, authored):
        if part.__name__ in parts:
            part(site)
    if "python" in parts:
        python(site, runs, baseline)
    if "cold-python" in parts:
        compare_cold(site, "build", runs, baseline)
    if "serve" in parts:
        preview.measure(BINARY, site)
    if "sealed" in parts:
        sealed(site, runs)
    if "audit" in parts:
        audit(site)
    if "import" in parts:
        import_bug(site, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sites",
        nargs="*",
        default=["10000"],
        help="a site's folder, or a number of cases to make from content/",
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=["build", "rebuild"])
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is reported")
    parser.add_argument("--baseline", type=Path, help="another release's binary, to compare with")
    options = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=archive.REPOSITORY, check=True)
    baseline = options.baseline and options.baseline.resolve()
    with tempfile.TemporaryDirectory(dir=TARGET, prefix="bench-") as scratch:
        for given in options.sites:
            site = prepare(Path(scratch), given)
            print(f"\n{given}")
            measure(site, options.only, options.runs, baseline)
            shutil.rmtree(site.parent)


if __name__ == "__main__":
    main()
