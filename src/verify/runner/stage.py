"""Loads a stage's file as a module, and calls its entry."""

from __future__ import annotations

import contextlib
import functools
import linecache
import sys
import types
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from typing import Any

from examples import run_example
from names import _Doctest

# Every stage has this name, so that none prints other names than another, and none is `__main__`.
MODULE = "stage"


@functools.lru_cache(maxsize=32)
def compiled(source: str, file: str) -> types.CodeType:
    return compile(source, file, "exec", dont_inherit=True)


def execute(source: str, file: str, module: types.ModuleType) -> None:
    """Runs source in a module, so that a traceback can quote it."""
    linecache.cache[file] = (len(source), None, [f"{line}\n" for line in source.split("\n")], file)
    module.__file__ = sys.argv[0]
    exec(compiled(source, file), vars(module))


class ModuleFinder:
    """Lets a stage import the other modules of its mechanism, from their sources."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}

    def install(self, sources: dict[str, str]) -> None:
        """Serves these modules from now on, each loaded afresh."""
        self.sources = sources
        for name in sources:
            sys.modules.pop(name, None)
        finders: list[Any] = sys.meta_path
        if sources and self not in finders:
            finders.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader) if name in self.sources else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        execute(self.sources[module.__name__], f"{module.__name__}.py", module)


FINDER = ModuleFinder()


class Stage:
    """A loaded stage. Calling it calls its entry, and reads an iterator that it returns."""

    def __init__(self, code: dict[str, Any], file: str) -> None:
        FINDER.install(code["modules"])
        self.module = sys.modules[MODULE] = types.ModuleType(MODULE)
        # A file may end by running its own tests. What it has defined by then is enough.
        with contextlib.suppress(SystemExit):
            execute(code["source"], file, self.module)
        self.example_names = dict(vars(self.module))
        self.owner: Any = None
        if code["entry"]:
            self.find_entry(*code["entry"].split("."))

    def find_entry(self, name: str, method: str = "") -> None:
        # `inspect.signature` looks at `__wrapped__`.
        self.__wrapped__ = getattr(self.module, name)
        if not method:
            return
        owner, self.method = self.__wrapped__, method
        self.__wrapped__ = getattr(owner, method)
        classes = getattr(owner, "__mro__", ())
        defined = next((vars(kind)[method] for kind in classes if method in vars(kind)), None)
        if classes and not isinstance(defined, (staticmethod, classmethod)):
            self.owner, self.__wrapped__ = owner, functools.partial(self.__wrapped__, None)

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        # An ordinary method gets a new object for each call.
        function = getattr(self.owner(), self.method) if self.owner else self.__wrapped__
        answer = function(*positional, **named)
        return list(answer) if isinstance(answer, Iterator) else answer


def arguments(given: Any, call: str) -> tuple[Any, Any]:
    """Returns the positional and the named arguments that an input stands for."""
    if call == "mixed":
        return given[0], given[1]
    if call == "keywords":
        return (), given
    return (given if call == "spread" else [given]), {}


def answer(solve: Any, given: Any, call: str) -> Any:
    """Calls a function on an input, or runs a doctest example in its stage."""
    if isinstance(given, _Doctest):
        return run_example(given, solve.example_names)
    positional, named = arguments(given, call)
    return solve(*positional, **named)
