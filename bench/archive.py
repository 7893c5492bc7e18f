"""Archives to measure: made from the sample content, and turned into Hugo's input."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
Record = dict[str, Any]

HUGO_CONFIG = """\
baseURL = "https://example.org/"
disableKinds = ["taxonomy", "term", "rss", "sitemap", "section", "home"]
[markup.highlight]
codeFences = false
"""
HUGO_LAYOUT = "<!doctype html><title>{{ .Title }}</title><h1>{{ .Title }}</h1>{{ .Content }}"


def sources(site: Path) -> list[Path]:
    found = (site / "content/cases").rglob("*.json*")
    return sorted(path for path in found if path.name != "runs.json")


def records(site: Path) -> Iterator[Record]:
    for path in sources(site):
        with path.open(encoding="utf-8-sig") as file:
            if path.suffix == ".jsonl":
                yield from (json.loads(line) for line in file if line.strip())
            else:
                loaded = json.load(file)
                yield from loaded if isinstance(loaded, list) else [loaded]


def with_comment(record: Record, stage: str, comment: str) -> None:
    """Make a Python stage a different program that does the same thing."""
    implementation = record["implementations"][stage]
    implementation["source"] += f"# {comment}\n"
    implementation["sha256"] = sha256(implementation["source"].encode()).hexdigest()


def is_python(record: Record) -> bool:
    broken = record.get("implementations", {}).get("broken")
    return bool(broken) and broken.get("language", "python") == "python"


def make(binary: Path, site: Path, cases: int) -> None:
    """Copies of the sample mechanisms, each under its own IDs, family and group."""
    sample = site / "sample/content"
    shutil.copytree(REPOSITORY / "content", sample)
    build = [str(binary), "build", "--edition", "member", "--python", "off", "--no-search"]
    subprocess.run(build, cwd=sample.parent, check=True, capture_output=True)
    originals = [path.read_text() for path in sorted(sample.parent.glob("members/cases/*/*.json"))]
    shutil.rmtree(sample.parent)
    for number in range(cases):
        copy, position = divmod(number, len(originals))
        record = json.loads(originals[position])
        record["id"] = f"FA-{number + 1:05}"
        record["category"] += f" {copy % 20}"
        for field in ("family", "evaluation_group"):
            record[field] += f"-{copy}"
        for stage in record["implementations"] if is_python(record) else []:
            with_comment(record, stage, record["id"])
        path = site / f"content/cases/{number // 1000:03}/{record['id']}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record) + "\n")


def make_authored(site: Path, mechanisms: int) -> None:
    """Copies of a sample mechanism of five variants, with its saved runs."""
    for number in range(mechanisms):
        folder = site / f"content/cases/copy-{number}"
        shutil.copytree(REPOSITORY / "content/cases/version-order", folder)
        text = (folder / "case.md").read_text().replace("FA-90026", f"FA-{5 * number + 1:05}")
        (folder / "case.md").write_text(text.replace('_group = "', f'_group = "{number // 4}-'))


def edit_first(site: Path, edit: Callable[[Record], None]) -> None:
    """Change the first Python case, saving by rename."""
    for path in sources(site):
        draft, edited = path.with_name(".draft"), False
        with path.open("rb") as old, draft.open("wb") as new:
            for text in old if path.suffix == ".jsonl" else [old.read()]:
                record = json.loads(text) if not edited and text.strip() else None
                if isinstance(record, dict) and is_python(record):
                    edit(record)
                    text, edited = json.dumps(record).encode() + b"\n", True
                new.write(text)
        if edited:
            draft.replace(path)
            return
        draft.unlink()
    raise SystemExit("the site has no Python record to edit")


def plain_page(record: Record) -> str:
    """The prose, source and tables that our public page shows, as Markdown."""
    prose = ("abstract", "root_cause", "failed_approach", "contract", "relevance", "limitations")
    parts = [json.dumps({"title": record["title"]})]
    parts += [f"## {field}\n\n{record[field]}" for field in prose if field in record]
    for stage, implementation in record["implementations"].items():
        if stage == "fixed" and "member_only" in record:
            continue
        rows = record.get("verification", {}).get(stage, {}).get("observations", [])
        table = "".join(
            f"| {row['check']} | `{row['actual']!r}` | `{row['expected']!r}` | {row['passed']} |\n"
            for row in rows
        )
        parts.append(f"## {stage}\n\n```\n{implementation['source']}```")
        parts.append(f"| Fixture | Actual | Expected | Passed |\n|---|---|---|---|\n{table}")
    return "\n\n".join(parts)


def make_hugo_site(site: Path, hugo_site: Path) -> None:
    files = {"hugo.toml": HUGO_CONFIG, "layouts/page.html": HUGO_LAYOUT}
    pages = ((f"content/{r['id'][:-3]}/{r['id']}.md", plain_page(r)) for r in records(site))
    for group in (files.items(), pages):
        for name, text in group:
            (hugo_site / name).parent.mkdir(parents=True, exist_ok=True)
            (hugo_site / name).write_text(text, encoding="utf-8")
