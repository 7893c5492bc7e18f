"""Lets a case's own program judge another `solve`.

`replay_each` runs the program once for each fixture, with that fixture alone and a `solve` that
only repeats a given answer. So the program's own tolerance applies, as does whatever else it does
around the call. `run_live` runs a program with the candidate's real `solve`, for programs that do
more than pass each input to it.
"""

import ast
import builtins
import contextlib
import io
import sys
import types
from collections.abc import Callable
from typing import Any

from answers import load, report_each
from plain import plain

HOOKS = "__casebook__"


def bound_name(statement: Any) -> Any:
    targets = getattr(statement, "targets", [None])
    return getattr(statement, "name", None) or getattr(targets[0], "id", None)


class Hooks:
    """What the rewritten program uses in place of its own fixtures and `solve`."""

    def __init__(self, variant: int) -> None:
        self.variant = variant
        self.answer: dict[str, Any] = {}
        self.names: dict[str, Any] = {}

    def tables(self, literal: Any) -> Any:
        return [[self.answer["fixture"]]] * len(literal)

    def solve(self, *positional: Any, **named: Any) -> Any:
        if "changed_input" in self.answer:
            given, changed = self.given(positional, named), self.answer["changed_input"]
            mutate_to(given, changed)
        if "returned" in self.answer:
            return self.answer["returned"]
        raise self.exception(self.answer["kinds"], self.answer["args"], self.answer["message"])

    def given(self, positional: Any, named: Any) -> Any:
        call = self.answer["call"]
        return named if call == "keywords" else positional if call == "spread" else positional[0]

    def exception(self, kinds: list[list[str]], args: Any, message: str) -> BaseException:
        """Rebuilds an exception from the classes that this program knows, creating the others."""
        kind: Any = BaseException
        for module, name in reversed(kinds):
            scopes = [self.names, vars(sys.modules.get(module, builtins))]
            known: Any = next((scope[name] for scope in scopes if name in scope), None)
            if isinstance(known, type) and issubclass(known, BaseException):
                kind = known
            elif name != "object":
                kind = type(name, (kind,), {})
        error: BaseException = kind.__new__(kind)
        error.args = args
        # Some classes make their message from more than their arguments.
        if kind.__str__ is not BaseException.__str__ or str(error) != message:
            kind = type(kind.__name__, (kind,), {"__str__": lambda _: message})
            error = kind.__new__(kind)
            error.args = args
        return error


def mutate_to(given: Any, changed: Any) -> None:
    """Changes an input in place, as the candidate did."""
    if isinstance(given, tuple) and isinstance(changed, (list, tuple)):
        for item, changed_item in zip(given, changed):
            mutate_to(item, changed_item)
    elif isinstance(given, list) and isinstance(changed, list):
        given[:] = changed
    elif isinstance(given, (dict, set)) and isinstance(changed, type(given)):
        given.clear()
        given.update(changed)


def compile_with_hooks(source: str, literal_name: Any) -> Any:
    """Compiles the program with hooks for `N`, `solve` and, if named, its fixtures literal."""
    overrides = {
        "N": f"N = {HOOKS}.variant or N",
        "solve": f"solve = {HOOKS}.solve",
    }
    if literal_name:
        overrides[literal_name] = f"{literal_name} = {HOOKS}.tables({literal_name})"
    module, body = ast.parse(source), []
    for statement in module.body:
        # `solve` may be defined under an `if`, or imported.
        inner = [] if bound_name(statement) else ast.walk(statement)
        aliases = (getattr(node, "asname", None) or bound_name(node) for node in inner)
        name = "solve" if "solve" in aliases else bound_name(statement)
        body += [statement, *ast.parse(overrides.get(name, "")).body]
    module.body = body
    return compile(module, "program.py", "exec", dont_inherit=True)


def printed_by(action: Callable[[], Any]) -> str:
    """Returns what an action writes to stdout, however it ends."""
    printed = io.BytesIO()
    out = io.TextIOWrapper(printed, "utf-8", "backslashreplace", write_through=True)
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(BaseException),
    ):
        action()
    return "" if printed.closed else printed.getvalue().decode(errors="replace")


class Replayer:
    """One variant's program, ready to judge any number of answers."""

    def __init__(self, source: str, literal_name: str, variant: int) -> None:
        self.program, self.hooks = compile_with_hooks(source, literal_name), Hooks(variant)

    def printed(self, answer: dict[str, Any]) -> str:
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self.hooks.answer, self.hooks.names = answer, vars(module)
        vars(module).update({"__file__": sys.argv[0], HOOKS: self.hooks})
        return printed_by(lambda: exec(self.program, vars(module)))


def replay_each(
    source: str, literal_name: str, variant: int, answers: list[Any], first: int
) -> None:
    """Reports what the program prints for each answer."""
    replayer = Replayer(source, literal_name, variant)
    report_each(lambda position: replayer.printed(answers[position]), first, len(answers))


def has_standard_eq(value: Any) -> bool:
    """Tells whether the value compares without any `__eq__` that the candidate wrote."""
    if getattr(type(value).__eq__, "__module__", None) == "candidate":
        return hasattr(value, "__dataclass_fields__")
    if isinstance(value, dict):
        return all(map(has_standard_eq, value.items()))
    return not isinstance(value, (list, tuple, set, frozenset)) or all(map(has_standard_eq, value))


def comparable(answer: Any) -> Any:
    """Returns the answer, or a plain copy if it would decide for itself what it equals."""
    return answer if has_standard_eq(answer) else plain(answer)


def run_live(source: str, variant: Any, candidate: str, _first: int) -> None:
    """Runs the program with the candidate's `solve` in place of its own."""
    own_solve = load({"source": candidate})

    def solve(*positional: Any, **named: Any) -> Any:
        return comparable(own_solve(*positional, **named))

    module = sys.modules["__main__"] = types.ModuleType("__main__")
    hooks = types.SimpleNamespace(variant=variant, solve=solve)
    vars(module).update({"__file__": sys.argv[0], HOOKS: hooks})
    program = compile_with_hooks(source, None)
    if "solve" not in program.co_names:
        raise SystemExit("It has no `solve` to replace.")
    exec(program, vars(module))
