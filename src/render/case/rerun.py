"""Run each stage in this folder. Exits 0 if only the repair passes."""

import subprocess
import sys
from pathlib import Path


def passes(program: Path) -> bool:
    try:
        return subprocess.run([sys.executable, program], timeout=10, check=False).returncode == 0
    except subprocess.TimeoutExpired:
        return False


surprises = 0
for stage in ("broken", "attempt", "fixed"):
    path = Path(__file__).with_name(f"{stage}.py")
    if path.exists():
        passed = passes(path)
        print(f"{stage}: {'passes' if passed else 'fails'}\n", flush=True)
        surprises += passed != (stage == "fixed")
sys.exit(1 if surprises else 0)
