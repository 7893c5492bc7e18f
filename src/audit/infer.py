"""Write a `valid` function that admits what some example inputs have in common.

It knows only what any value has: its type, range, length, alphabet, order and distinctness, and how
the fields of one record compare. A text is a record of words and numbers. A condition is Python
text, and is kept if every example meets it.
"""

from __future__ import annotations

import builtins
import datetime
import itertools
import keyword
import math
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Union

HEADER = "# Inferred from the fixtures. Correct it, or remove this line if it is right."
IMPORTS = {
    "datetime.": "import datetime",
    "Decimal": "from decimal import Decimal",
    "Fraction": "from fractions import Fraction",
    "re.": "import re",
}
# What each helper that `valid` may call returns for a text.
HELPERS = {
    "outline_of": r're.sub("[0-9]", "9", re.sub(r"[^\W0-9_]+", "a", text))',
    "numbers_in": r'[int(digits) for digits in re.findall("[0-9]{1,99}", text)]',
    "words_in": r're.findall(r"[^\W0-9_]+", text)',
}
# The loop variable at each depth. A value that lies deeper has to be one of the examples.
VARIABLES = ["item", "part", "piece", "bit", "leaf"]
MOST_FIELDS = 12
QUANTITIES = (int, float, Decimal, Fraction, datetime.date, datetime.timedelta)
COMPARISONS = ["==", "<", ">", "<=", ">="]


class Every(NamedTuple):
    """Conditions that each turn of a loop meets."""

    conditions: list[Condition]
    loop: str


class Either(NamedTuple):
    """Lists of conditions, of which one is met."""

    options: list[list[Condition]]


Condition = Union[str, Every, Either]


class Measure(NamedTuple):
    """An expression over a record, with the values that it takes in each example."""

    text: str
    values: list[list[Any]]
    # The `for` clauses that bind its variable, if it has one.
    loops: str = ""


def grouped(values: Iterable[Any], key: Callable[[Any], Any]) -> list[list[Any]]:
    groups: dict[Any, list[Any]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return list(groups.values())


def holds(condition: str, scopes: Iterable[dict[str, Any]]) -> bool:
    try:
        compiled = compile(condition, "condition", "eval")
        return all(eval(compiled, scope) for scope in scopes)
    except (TypeError, LookupError, ArithmeticError):
        return False


def first_shared(templates: list[str], name: str, values: list[Any]) -> list[Condition]:
    """Returns the first condition that all the values meet, if any. `$` stands for the value."""
    for template in templates:
        if holds(template.replace("$", "x"), ({"x": value} for value in values)):
            return [template.replace("$", name)]
    return []


def either(options: list[list[Condition]]) -> list[Condition]:
    return options[0] if len(options) == 1 else [Either(options)]


def within(name: str, values: Iterable[Any]) -> str:
    low, *_, high = sorted([*values] * 2)
    return f"{name} == {low!r}" if low == high else f"{low!r} <= {name} <= {high!r}"


def among(name: str, values: list[Any]) -> str:
    return f"repr({name}) in {sorted({repr(value) for value in values})!r}"


def is_ordered(value: Any) -> bool:
    """Tells whether a value has a place in a range, which a NaN or an infinity has not."""
    if isinstance(value, (float, Decimal)):
        return math.isfinite(value)
    is_aware = getattr(value, "tzinfo", None) is not None
    return isinstance(value, QUANTITIES) and not isinstance(value, bool) and not is_aware


def has_type(name: str, value: Any) -> str:
    kind = type(value)
    module = "datetime." if kind.__module__ == "datetime" else ""
    return f"type({name}) is {module}{kind.__name__}"


def describe(name: str, values: list[Any], depth: int) -> list[Condition]:
    """Returns what all the values at one place in the examples have in common."""
    groups = grouped(values, lambda value: (type(value), is_ordered(value)))
    return either([describe_alike(name, group, depth) for group in groups])


def describe_alike(name: str, values: list[Any], depth: int) -> list[Condition]:
    first = values[0]
    if first is None or (isinstance(first, bool) and len(set(values)) == 1):
        return [f"{name} is {first}"]
    if isinstance(first, bool):
        return [has_type(name, first)]
    if is_ordered(first):
        return [has_type(name, first), within(name, values)]
    if isinstance(first, (str, bytes)):
        return [has_type(name, first), *describe_text(name, values)]
    if isinstance(first, (list, tuple, set, frozenset, dict)) and depth < len(VARIABLES):
        return [has_type(name, first), *describe_container(name, values, depth)]
    return [among(name, values)]


def describe_text(name: str, texts: list[Any]) -> list[Condition]:
    distinct = sorted(set(texts))
    # Texts that keep coming back are an alphabet of words, such as the names of operations.
    if len(distinct) == 1 or 2 * len(distinct) <= len(texts):
        return [f"{name} in {distinct!r}"]
    if isinstance(texts[0], str) and not set(apply("outline_of", texts)) <= {"", "a"}:
        return describe_pieces(name, texts)
    letters = sorted({text[at : at + 1] for text in texts for at in range(len(text))})
    alphabet = texts[0][:0].join(letters)
    return [within(f"len({name})", map(len, texts)), f"set({name}) <= set({alphabet!r})"]


def apply(helper: str, texts: list[str]) -> list[Any]:
    return [eval(HELPERS[helper], {"re": re, "text": text}) for text in texts]


def describe_pieces(name: str, texts: list[str]) -> list[Condition]:
    """Returns the order in which texts have words, digits and signs, and what those are like."""
    outlines = sorted(set(apply("outline_of", texts)))
    conditions: list[Condition] = [f"outline_of({name}) in {outlines!r}"]
    for helper, variable in (("numbers_in", "number"), ("words_in", "word")):
        rows, call = apply(helper, texts), f"{helper}({name})"
        if len(set(map(len, rows))) == 1 and len(rows[0]) <= MOST_FIELDS:
            for at, column in enumerate(zip(*rows)):
                conditions += describe_piece(f"{call}[{at}]", list(column))
        elif pieces := [piece for row in rows for piece in row]:
            conditions.append(Every(describe_piece(variable, pieces), f"for {variable} in {call}"))
    return conditions


def describe_piece(name: str, pieces: list[Any]) -> list[Condition]:
    return describe_text(name, pieces) if isinstance(pieces[0], str) else [within(name, pieces)]


def keys_of(container: Any) -> list[Any]:
    return sorted(container, key=repr) if isinstance(container, dict) else [*range(len(container))]


def are_records(containers: list[Any]) -> bool:
    """Tells whether the place of an item in a container says what the item is."""
    if isinstance(containers[0], (set, frozenset)) or max(map(len, containers)) > MOST_FIELDS:
        return False
    shapes = grouped(containers, lambda container: repr(keys_of(container)))
    if len(shapes) == 1:
        return True
    fields = [
        {type(container[key]) for container in shape} - {type(None)}
        for shape in shapes
        for key in keys_of(shape[0])
    ]
    have_one_type_each = all(len(types) <= 1 for types in fields)
    is_each_shape_repeated = 2 * len(shapes) <= len(containers)
    return have_one_type_each and is_each_shape_repeated and len(set().union(*fields)) > 1


def describe_container(name: str, containers: list[Any], depth: int) -> list[Condition]:
    if not are_records(containers):
        return describe_collection(name, containers, depth)
    options = []
    for records in grouped(containers, lambda record: repr(keys_of(record))):
        keys = keys_of(records[0])
        is_dict = isinstance(records[0], dict)
        shape = f"set({name}) == set({keys!r})" if is_dict else f"len({name}) == {len(keys)}"
        fields = {f"{name}[{key!r}]": [record[key] for record in records] for key in keys}
        options.append([shape, *describe_fields(fields, depth)])
    return either(options)


def describe_collection(name: str, collections: list[Any], depth: int) -> list[Condition]:
    variable, is_dict = VARIABLES[depth], isinstance(collections[0], dict)
    conditions: list[Condition] = [within(f"len({name})", map(len, collections))]
    items = [item for collection in collections for item in collection]
    conditions.append(Every(describe(variable, items, depth + 1), f"for {variable} in {name}"))
    if is_dict:
        items = [item for collection in collections for item in collection.values()]
        loop = f"for {variable} in {name}.values()"
        conditions.append(Every(describe(variable, items, depth + 1), loop))
    elif isinstance(collections[0], (list, tuple)) and max(map(len, collections)) > 1:
        conditions += describe_arrangement(name, collections, items, variable)
    return conditions


def describe_arrangement(
    name: str, sequences: list[Any], items: list[Any], variable: str
) -> list[Condition]:
    """Returns the order and the distinctness of the items, or of each of their fields."""
    conditions, columns = [], ["list($)" if isinstance(sequences[0], tuple) else "$"]
    if all(isinstance(item, (list, tuple, dict)) for item in items) and are_records(items):
        columns = [f"[{variable}[{key!r}] for {variable} in $]" for key in keys_of(items[0])]
    elif all(isinstance(item, (list, tuple, str)) for item in items):
        conditions += first_shared(["len(set(map(len, $))) <= 1"], name, sequences)
    for column in columns:
        orders = [f"{column} == sorted({column})", f"{column} == sorted({column}, reverse=True)"]
        distinct = [f"len(set({column})) == len($)", f"len(set(map(repr, {column}))) == len($)"]
        conditions += first_shared(orders, name, sequences)
        conditions += first_shared(distinct, name, sequences)
    return conditions


def describe_fields(fields: dict[str, list[Any]], depth: int) -> list[Condition]:
    """Returns what each field of some records is like, and how the fields compare."""
    conditions = [own for name, values in fields.items() for own in describe(name, values, depth)]
    measures = {name: [*measure(name, values, depth)] for name, values in fields.items()}
    for one, other in itertools.combinations(measures.values(), 2):
        for pair in itertools.product(one, other):
            conditions += comparison(*sorted(pair, key=lambda own: not own.loops))
    for one_field, other_field in itertools.combinations(fields.items(), 2):
        conditions += item_by_item(dict([one_field, other_field]))
    for name, own in measures.items():
        conditions += memberships(own, fields, name)
    return conditions


def measure(name: str, values: list[Any], depth: int) -> Iterator[Measure]:
    """Yields a field itself, its items and the items of those, each with its length."""
    inner = Measure(name, [[value] for value in values])
    yield from with_length(inner)
    for variable in VARIABLES[depth : depth + 2]:
        containers = [container for example in inner.values for container in example]
        if containers and all(isinstance(container, dict) for container in containers):
            source, unpack = f"{inner.text}.values()", dict.values
        elif containers and all(isinstance(container, (list, tuple)) for container in containers):
            source, unpack = inner.text, iter  # type: ignore[assignment]
        else:
            return
        items = [[item for own in example for item in unpack(own)] for example in inner.values]
        inner = Measure(variable, items, f"{inner.loops} for {variable} in {source}".strip())
        yield from with_length(inner)


def with_length(measured: Measure) -> Iterator[Measure]:
    yield measured
    if all(isinstance(value, (str, list, tuple, dict)) for own in measured.values for value in own):
        lengths = [[len(value) for value in own] for own in measured.values]
        yield Measure(f"len({measured.text})", lengths, measured.loops)


def for_all(measured: Measure, condition: str) -> Condition:
    return Every([condition], measured.loops) if measured.loops else condition


def are_comparable(values: list[Any]) -> bool:
    """Tells whether values are quantities, or texts with their digits in the same places."""
    if not all(isinstance(value, str) for value in values):
        return all(map(is_ordered, values))
    outline, *others = set(apply("outline_of", values))
    return "9" in outline and not others


def comparison(left: Measure, right: Measure) -> list[Condition]:
    """Returns the strictest comparison that always holds, unless the ranges imply it."""
    pairs = [
        {"a": a, "b": b}
        for lefts, rights in zip(left.values, right.values)
        for a in lefts
        for b in rights[:1]
    ]
    lefts, rights = [pair["a"] for pair in pairs], [pair["b"] for pair in pairs]
    if right.loops or not pairs or not are_comparable(lefts + rights):
        return []
    overlap = {"lefts": lefts, "rights": rights}
    if not holds("min(lefts) <= max(rights) and min(rights) <= max(lefts)", [overlap]):
        return []
    for sign in COMPARISONS:
        if holds(f"a {sign} b", pairs):
            return [for_all(left, f"{left.text} {sign} {right.text}")]
    return []


def item_by_item(two_fields: dict[str, list[Any]]) -> list[Condition]:
    """Returns how the items at each position compare, for sequences that are equally long."""
    examples = list(zip(*two_fields.values()))
    are_sequences = all(isinstance(value, (list, tuple)) for pair in examples for value in pair)
    if not are_sequences or any(len(one) != len(other) for one, other in examples):
        return []
    pairs = [pair for one, other in examples for pair in zip(one, other)]
    lefts, rights = [[one] for one, _ in pairs], [[other] for _, other in pairs]
    loop = f"for one, other in zip({', '.join(two_fields)})"
    return comparison(Measure("one", lefts, loop), Measure("other", rights))


def memberships(measures: list[Measure], fields: dict[str, list[Any]], own: str) -> list[Condition]:
    """Returns the fields that always hold one of a field's measures, as an item or a key."""
    conditions = []
    for measured, (name, containers) in itertools.product(measures, fields.items()):
        examples = list(zip(measured.values, containers))
        is_trivial = name == own and not isinstance(containers[0], dict)
        if is_trivial or measured.text.startswith("len(") or not any(measured.values):
            continue
        if all(isinstance(container, (list, tuple, set, dict)) for container in containers):
            scopes = ({"a": a, "b": container} for items, container in examples for a in items)
            if holds("a in b", scopes):
                conditions.append(for_all(measured, f"{measured.text} in {name}"))
    return conditions


def lines_of(conditions: list[Condition]) -> list[str]:
    """Writes conditions as the lines of one expression."""
    lines: list[str] = []
    for condition in conditions:
        first, *rest = lines_of_one(condition)
        lines += [f"and {first}" if lines else first, *rest]
    return lines


def lines_of_one(condition: Condition) -> list[str]:
    if isinstance(condition, Every):
        return enclosed("all(", [*lines_of(condition.conditions), condition.loop])
    if isinstance(condition, Either):
        lines: list[str] = []
        for option in condition.options:
            first, *rest = enclosed("(", lines_of(option)) if option[1:] else lines_of(option)
            lines += [f"or {first}" if lines else first, *rest]
        return enclosed("(", lines)
    return [condition]


def enclosed(opening: str, lines: list[str]) -> list[str]:
    if len(joined := " ".join(lines)) <= 72 and not any(line[0] == " " for line in lines):
        return [f"{opening}{joined})"]
    return [opening, *(f"    {line}" for line in lines), ")"]


def usable(name: str) -> str:
    """Returns a parameter's name, changed if the function needs that name for something else."""
    taken = {*dir(builtins), *keyword.kwlist, *VARIABLES, *HELPERS, "datetime", "re", "given"}
    return f"{name}_" if name in taken else name


def solve(inputs: list[Any], parameters: list[str], is_spread: bool) -> str:
    """Returns the source of `valid`. `parameters` names the input, or its items if it is spread."""
    names, lengths = [usable(name) for name in parameters], set()
    if is_spread:
        lengths = {len(given) for given in inputs}
    if not inputs:
        name, body, conditions = "given", [], ["False"]
    elif len(lengths) == 1 and 1 < min(lengths) <= min(len(names), MOST_FIELDS):
        fields = dict(zip(names, map(list, zip(*inputs))))
        name, body = "given", [f"{', '.join(fields)} = given"]
        conditions = lines_of(describe_fields(fields, 0))
    else:
        name, body = names[0] if names and not is_spread else "given", []
        own = memberships([*measure(name, inputs, 0)], {name: inputs}, name)
        conditions = lines_of(describe(name, inputs, 0) + own)
    body += enclosed("return (", conditions)
    function = "\n".join([f"def valid({name}):", *(f"    {line}" for line in body)])
    return as_module(function)


def as_module(function: str) -> str:
    """Returns a function's source, after the imports and the helpers that it uses."""
    helpers = [
        f"def {helper}(text):\n    return {expression}"
        for helper, expression in HELPERS.items()
        if f"{helper}(" in function
    ]
    code = "\n\n".join([*helpers, function])
    imports = "".join(f"{line}\n" for word, line in IMPORTS.items() if word in code)
    return f"{HEADER}\n{imports}\n{code}\n" if imports else f"{HEADER}\n{code}\n"
