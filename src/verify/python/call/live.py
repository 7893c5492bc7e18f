"""Run a case's own program with a candidate's `solve` in place of its own.

This is for a program that does more than pass each input and compare each answer.
"""

import sys
import types
from typing import Any

from answers import load
from plain import plain
from replay import HOOKS, rewritten


def is_honest(value: Any) -> bool:
    """Whether no class of the candidate's decides what the value equals."""
    if getattr(type(value).__eq__, "__module__", None) == "candidate":
        return hasattr(value, "__dataclass_fields__")
    if isinstance(value, dict):
        return all(map(is_honest, value.items()))
    return not isinstance(value, (list, tuple, set, frozenset)) or all(map(is_honest, value))


def run_live(source: str, variant: Any, candidate: str) -> None:
    own_solve = load(candidate)

    def solve(*positional: Any, **named: Any) -> Any:
        answer = own_solve(*positional, **named)
        return answer if is_honest(answer) else plain(answer)

    module = sys.modules["__main__"] = types.ModuleType("__main__")
    hooks = types.SimpleNamespace(variant=variant, solve=solve)
    vars(module).update({"__file__": sys.argv[0], HOOKS: hooks})
    program = rewritten(source, None)
    if "solve" not in program.co_names:
        raise SystemExit("It has no `solve` to replace.")
    exec(program, vars(module))
