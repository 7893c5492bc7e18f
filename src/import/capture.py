"""Records the outermost calls of one function, in whichever Python the user's tests start.

When the repair's file is about to run, its top level is traced until the entry is defined. The
entry is then wrapped. That works however the file is loaded: imported, by path, or as `__main__`.
"""

from __future__ import annotations

import contextlib
import functools
import importlib.machinery
import importlib.util
import inspect
import json
import os
import sys
import threading
import types
from collections.abc import Callable, Iterator
from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
# A longer value would be unreadable in a table.
LONGEST_VALUE = 2000
MOST_ITEMS = 1000

with open(os.path.join(HERE, "settings.json"), encoding="utf-8") as settings_file:
    SETTINGS = json.load(settings_file)
NAME, _, METHOD = SETTINGS["entry"].partition(".")
plain_module: dict[str, Any] = {}
exec(SETTINGS["plain"], plain_module)
state = threading.local()
wrappers: list[Any] = []


def literal(value: Any, call: dict[str, Any]) -> str | None:
    """Returns source for a plain copy of the value, or notes in `call` why there is none."""
    try:
        return ascii(plain_module["plain"](value))
    except Exception as error:
        call.setdefault("fault", str(error))
        return None


def test_name() -> str:
    """Names the test that is running: its function, its doctest, or else the line that calls."""
    frames = []
    frame: types.FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals is not globals():
            frames.append(frame)
        frame = frame.f_back
    for frame in frames:
        if frame.f_code.co_filename.startswith("<doctest "):
            name, _, number = frame.f_code.co_filename[9:-2].rpartition("[")
            return f"{name} example {int(number) + 1}"
        if frame.f_code.co_name.lower().startswith("test"):
            return frame.f_code.co_name
    return f"{os.path.basename(frames[0].f_code.co_filename)} line {frames[0].f_lineno}"


def describe_call(function: Any, positional: Any, named: Any, implicit: int) -> dict[str, Any]:
    """Writes the arguments down before the call can change them. `implicit` counts `self`."""
    # An argument that can go by position does, so that most tables need no names.
    with contextlib.suppress(TypeError, ValueError):
        bound = inspect.signature(function).bind(*positional, **named)
        positional, named = bound.args, bound.kwargs
    call: dict[str, Any] = {"test": test_name()}
    call["arguments"] = literal((list(positional[implicit:]), named), call)
    return call


def record(call: dict[str, Any], result: Any) -> None:
    texts = [call["arguments"], str(result)]
    if any(len(text or "") > LONGEST_VALUE for text in texts):
        call, result = {"test": call["test"]}, "too_long"
    line = json.dumps({**call, "result": result}) + "\n"
    # One write to a file that is open for appending, since tests may run in several processes.
    descriptor = os.open(SETTINGS["log"], os.O_WRONLY | os.O_APPEND)
    os.write(descriptor, line.encode())
    os.close(descriptor)


def returned(value: Any, call: dict[str, Any]) -> Any:
    source = literal(value, call)
    return "not_plain" if source is None else {"returned": source}


@contextlib.contextmanager
def inside_entry(call: dict[str, Any]) -> Iterator[None]:
    """Marks the calls made meanwhile as inner ones, and records an exception."""
    was_inside, state.is_inside = getattr(state, "is_inside", False), True
    try:
        yield
    except Exception as error:
        record(call, {"raised": type(error).__name__})
        raise
    finally:
        state.is_inside = was_inside


def watched(iterator: Iterator[Any], call: dict[str, Any]) -> Iterator[Any]:
    """Passes an iterator's items on, and records them if the test reads it to its end."""
    items: list[str | None] = []
    end = object()
    while True:
        with inside_entry(call):
            item = next(iterator, end)
        if item is end:
            break
        if len(items) <= MOST_ITEMS:
            items.append(literal(item, call))
        try:
            yield item
        except GeneratorExit:
            record(call, "unfinished")
            raise
    source = f"[{', '.join(map(str, items))}]"
    record(call, "not_plain" if None in items else {"returned": source})


def wrap(function: Any, implicit: int) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*positional: Any, **named: Any) -> Any:
        if getattr(state, "is_inside", False):
            return function(*positional, **named)
        call = describe_call(function, positional, named, implicit)
        with inside_entry(call):
            answer = function(*positional, **named)
        # An iterator of another class may have methods that the test needs.
        if isinstance(answer, Iterator) and type(answer).__module__ in ("builtins", "itertools"):
            return watched(answer, call)
        record(call, returned(answer, call))
        return answer

    # `wraps` leaves out the methods of a function with `lru_cache`.
    for name in ("cache_clear", "cache_info"):
        if hasattr(function, name):
            setattr(wrapper, name, getattr(function, name))
    wrappers.append(wrapper)
    return wrapper


def wrap_entry(names: dict[str, Any]) -> None:
    """Wraps the entry in a module's globals, if it is defined by now and not wrapped yet."""
    owner = names.get(NAME)
    if not METHOD:
        if callable(owner) and not isinstance(owner, type) and owner not in wrappers:
            names[NAME] = wrap(owner, 0)
        return
    method = inspect.getattr_static(owner, METHOD, None)
    function = getattr(method, "__func__", method)
    if isinstance(owner, type) and callable(function) and function not in wrappers:
        wrapper = wrap(function, 0 if isinstance(method, staticmethod) else 1)
        is_decorated = isinstance(method, (staticmethod, classmethod))
        setattr(owner, METHOD, type(method)(wrapper) if is_decorated else wrapper)


def trace_module(code: types.CodeType) -> None:
    """Looks for the entry after each top-level statement of `code`, which is about to run."""
    previous = sys.gettrace()

    def on_line(frame: types.FrameType, event: str, _: Any) -> Any:
        wrap_entry(frame.f_globals)
        if event == "return":
            sys.settrace(previous)
        return on_line

    sys.settrace(lambda frame, *_: on_line if frame.f_code is code else None)


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def is_repair(path: str) -> bool:
    """Tells whether a file is the repair, or a copy of it such as an installed one."""
    with contextlib.suppress(OSError, ValueError):
        return os.path.getsize(path) == len(REPAIR) and read(path) == REPAIR
    return False


def on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    code = arguments[0] if event == "exec" else None
    if isinstance(code, types.CodeType) and is_repair(code.co_filename):
        trace_module(code)


def load_repair_for_failure() -> None:
    """Makes an import of the file with the bug give the repair."""
    loader_class: Any = importlib.machinery.SourceFileLoader
    get_code = loader_class.get_code

    def get_repaired_code(loader: Any, name: str) -> Any:
        if os.path.realpath(loader.path) == SETTINGS["failure"]:
            return compile(REPAIR, SETTINGS["repair"], "exec", dont_inherit=True)
        return get_code(loader, name)

    loader_class.get_code = get_repaired_code


def run_users_sitecustomize() -> None:
    """Runs the `sitecustomize` that this one hides, if there is one."""
    folders = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", folders)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


REPAIR = read(SETTINGS["repair"])
sys.addaudithook(on_audit_event)
if SETTINGS["failure"]:
    load_repair_for_failure()
run_users_sitecustomize()
