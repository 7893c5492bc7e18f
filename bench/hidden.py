#!/usr/bin/env python3
"""How well hidden checks tell wrong repairs from right ones, on model-written tasks.

    bench/hidden.py held-out        or `tuning`; --help has the rest

Each task becomes a mechanism, once with its `valid` and once without. `audit --write` gives it
hidden checks, and `score --predictions` judges its correct solutions, its near misses and three
lookup tables.
"""

from __future__ import annotations

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

if sys.version_info < (3, 11):
    raise SystemExit("This needs Python 3.11, for tomllib.")
import tomllib

HERE = Path(__file__).resolve().parent
Task = dict[str, Any]

LOOKUP = """{fallback}

_fallback, approx = solve, lambda value, **_: value
_KNOWN = {{repr(given): expected for _, given, expected in {fixtures}}}

def solve({parameters}):
    key = repr({given})
    return _KNOWN[key] if key in _KNOWN else _fallback({parameters})
"""


def tasks(half: str) -> list[Task]:
    files = sorted((HERE / "tasks" / half).glob("*.toml"))
    return [
        {**task, "kind": path.stem}
        for path in files
        for task in tomllib.loads(path.read_text(encoding="utf-8"))["task"]
    ]


def write_mechanism(site: Path, case_id: str, task: Task, domain: str) -> None:
    folder = site / "content/cases" / f"{task['name']}-{case_id.lower()}"
    folder.mkdir(parents=True)
    fields = {"id": case_id, "title": task["name"], "category": task["kind"]}
    fields |= {"contract": task["contract"], "root_cause": "A benchmark task."}
    lines = [f"{key} = {json.dumps(text, ensure_ascii=False)}" for key, text in fields.items()]
    files = {f"{stage}.py": task[stage] for stage in ("broken", "attempt", "fixed")}
    files["case.md"] = "\n".join(["+++", *lines, "+++", ""])
    files["fixtures.py"] = f"fixtures = [{task['fixtures']}]"
    if domain == "stated":
        files["valid.py"] = task["valid"]
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def lookup_tables(task: Task) -> list[str]:
    """Each knows the fixtures, and otherwise gives None or does as a failing stage does."""
    scope: dict[str, Any] = {}
    exec(task["fixed"], scope)
    count = scope["solve"].__code__.co_argcount
    parameters = ", ".join(f"a{number}" for number in range(count))
    given = parameters if count == 1 else f"[{parameters}]"
    fallbacks = ["def solve(*_): pass", task["broken"], task["attempt"]]
    return [
        LOOKUP.format(fallback=code, fixtures=task["fixtures"], parameters=parameters, given=given)
        for code in fallbacks
    ]


def candidates(task: Task) -> dict[str, list[str]]:
    return {
        "near misses": [miss["source"] for miss in task["near_miss"]],
        "correct solutions": task["correct"],
        "lookup tables": lookup_tables(task),
    }


def measure(options: argparse.Namespace, domain: str, seed: int) -> Counter[tuple[str, str]]:
    """How many of each kind of candidate get each verdict."""
    with tempfile.TemporaryDirectory() as folder:
        site, lines = Path(folder), []
        for number, task in enumerate(tasks(options.half), 1):
            case_id = f"FA-{number:05d}"
            write_mechanism(site, case_id, task, domain)
            for kind, solutions in candidates(task).items():
                about = {"id": case_id, "kind": kind, "task": task["name"]}
                lines += [{**about, "solution": solution} for solution in solutions]
        (site / "all.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))

        def run(command: str) -> Any:
            binary = str(options.binary.resolve())
            words = [binary, *command.split(), "--format", "json", "--edition", "member"]
            return json.loads(subprocess.check_output(words, cwd=site, stderr=subprocess.DEVNULL))

        run(f"audit --write --seed {seed}")
        results = run("score --predictions all.jsonl")["results"]
    for line, result in zip(lines, results):
        wanted = "repaired" if line["kind"] == "correct solutions" else "overfit"
        if options.verbose and result["verdict"] != wanted:
            print(f"{line['task']}, {line['kind']}: {result['verdict']}. {result['reason'] or ''}")
    return Counter((line["kind"], result["verdict"]) for line, result in zip(lines, results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["tuning", "held-out"])
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/casebook")
    parser.add_argument("--seeds", type=int, default=1, help="how many to try, from 0")
    parser.add_argument("--verbose", action="store_true", help="name each wrong verdict")
    options = parser.parse_args()
    for domain, seed in itertools.product(("stated", "inferred"), range(options.seeds)):
        counts = measure(options, domain, seed)
        for kind in ("near misses", "correct solutions", "lookup tables"):
            rejected = counts[kind, "overfit"]
            passing = rejected + counts[kind, "repaired"]
            share = f"{rejected} of {passing} {kind} ({rejected / passing:.1%})"
            print(f"{domain} domain, seed {seed}: rejected {share}")


if __name__ == "__main__":
    main()
