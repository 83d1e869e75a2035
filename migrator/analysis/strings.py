"""Strings that are known wholly or in part: names, statements, addresses, callback ids and prompts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product
from math import prod

from tree_sitter import Node

from migrator.analysis import command_text
from migrator.analysis.values import (
    CHECK,
    FALSE,
    HOLE,
    LIVE,
    MAX_OPTIONS,
    REPLY,
    TRUE,
    Const,
    Items,
    Origin,
    PassedAt,
    Regex,
    Template,
    Value,
    data,
    guess,
    is_nullish,
    join,
    options,
    string_of,
    taint_of,
    texts_of,
    use,
)
from migrator.typescript import syntax

MAX_TEXT = 60_000
_STATEMENT = re.compile(
    r"[\s(]*(?:select|insert|update|delete|with|create|drop|alter|get|post|put|patch|query|mutation|fragment)\b|\s*(?:\{|--|/\*)",
    re.I,
)
_SLASH_PATTERNS = ("^\\/", "\\/", "^\\/+")


def concatenate(pieces: Sequence[tuple[Value, Node | None]], separator: str = "") -> Value:
    if (word := command_text.joined([value for value, _ in pieces], separator)) is not None:
        return word
    if pieces and is_statement(pieces[0][0]) and (ways := _each_way(pieces)):
        return join([concatenate(each, separator) for each in ways], taint_of(value for value, _ in pieces))
    texts, guesses = [], []
    taint, is_known = 0, True
    for value, node in pieces:
        if type(value) is Const and (text := value.value if type(value.value) is str else guess(value)) is not None:
            texts.append(text)
            guesses.append(text)
            continue
        is_known = False
        taint |= value.taint & ~(LIVE | CHECK)
        hole = value.text if type(value) is Template else f"{HOLE}{_name_of(node)}{HOLE}"
        likely = guess(value)
        texts.append(hole)
        guesses.append(hole if likely is None else likely)
    text = separator.join(texts)
    likely = text if texts == guesses else separator.join(guesses)
    if max(len(text), len(likely)) > MAX_TEXT:
        return data(taint)
    origin: Origin | None = None
    given: PassedAt = ()
    for value, _ in pieces:
        if (type(value) is Const or type(value) is Template) and (value.origin or value.passed_at):
            origin = origin or value.origin
            given += value.passed_at
    given = given and tuple({id(each): each for each in given}.values())
    return Const(text, origin, 0, given) if is_known else Template(text, likely, taint, origin, given)


def is_statement(value: Value) -> bool:
    """Whether it begins as SQL, GraphQL or an HTTP request does."""
    text = value.text if isinstance(value, Template) else string_of(value)
    return text is not None and _STATEMENT.match(text) is not None


def _each_way(pieces: Sequence[tuple[Value, Node | None]]) -> list[tuple[tuple[Value, Node | None], ...]]:
    """Where some pieces are one of a few texts. Empty if none is, or if there are too many ways."""
    choices = [[(each, node) for each in _texts_among(value) or [value]] for value, node in pieces]
    return list(product(*choices)) if 1 < prod(map(len, choices)) <= MAX_OPTIONS else []


def _texts_among(value: Value) -> list[Value]:
    """Empty unless it is always a text, or missing from a table of them."""
    present = [each for each in options(value) if not is_nullish(each)]
    return present if all(isinstance(each, Template) or string_of(each) is not None for each in present) else []


def _name_of(node: Node | None) -> str:
    while node is not None and node.type == "call_expression":
        function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        first = arguments.named_child(0) if arguments and arguments.named_child_count else None
        if first is not None and first.type in ("identifier", "member_expression"):
            node = first
        else:
            node = function.child_by_field_name("object") if function else None
    if node is not None and node.type == "member_expression":
        node = node.child_by_field_name("property")
    while node is not None and node.child_count:
        node = node.child(0)
    name = syntax.text(node) if node is not None else ""
    return name if name.isascii() and name.isidentifier() else "value"


def add(sides: list[tuple[Value, Node | None]]) -> Value:
    """`+`, which joins only if one side is a string."""
    choices = [option for value, _ in sides for option in options(value)]
    if any(isinstance(option, Template) or string_of(option) is not None for option in choices) or all(
        isinstance(option, command_text.CommandText) for option in choices
    ):
        return concatenate(sides)
    return data(taint_of(choices) & ~REPLY)


def key_of(value: Value) -> str | None:
    return guess(value) if isinstance(value, Const) else None


def method(receiver: Const | Template, name: str, arguments: list[Value]) -> Value | None:
    """A string's method, where the result can be told."""
    if isinstance(receiver, Template):
        if receiver.start and name in ("startsWith", "split") and len(arguments) == 1:
            return _by_its_start(receiver, name, arguments[0])
        return receiver if name in ("trim", "trimStart", "trimEnd", "toString") else _filled(receiver, name, arguments)
    text = receiver.value
    if not isinstance(text, str):
        return None
    use(receiver)
    first = arguments[0] if arguments else None
    word = string_of(first) if first else None
    bounds = [int(each.value) for each in arguments if isinstance(each, Const) and isinstance(each.value, float)]
    match name:
        case "trim":
            return Const(text.strip(), receiver.origin)
        case "toString":
            return receiver
        case "toLowerCase":
            return Const(text.lower())
        case "toUpperCase":
            return Const(text.upper())
        case "slice" | "substring" if (
            len(bounds) == len(arguments) and bounds and text.isascii() and sorted([0, *bounds]) == [0, *bounds]
        ):
            return Const(text[bounds[0] : bounds[1] if len(bounds) > 1 else None])
        case "startsWith" | "endsWith" | "includes" if word is not None and len(arguments) == 1:
            found = {"startsWith": text.startswith, "endsWith": text.endswith, "includes": text.__contains__}[name]
            return TRUE if found(word) else FALSE
        case "split" if word and len(arguments) == 1:
            return Items([Const(part) for part in text.split(word)])
        case "replace" if len(arguments) == 2 and (new := string_of(arguments[1])) is not None:
            word = "/" if isinstance(first, Regex) and first.source in _SLASH_PATTERNS and text[:1] == "/" else word
            if word is not None and "$" not in new:
                return Const(text.replace(word, new, 1), receiver.origin)
    return _filled(receiver, name, arguments)


def _by_its_start(receiver: Template, name: str, argument: Value) -> Value | None:
    word, start = string_of(argument), receiver.start
    if not word:
        return None
    use(receiver)
    use(argument)
    if name == "startsWith":
        return TRUE if start.startswith(word) else None if word.startswith(start) else FALSE
    rest = [data(receiver.taint)] * (receiver.text.count(word) + 1)
    return Items([*map(Const, start.split(word)[:-1]), *rest])


def extended(text: Const | Template, more: Value, node: Node) -> Template | None:
    """A text after a `+=`, which may have run any number of times."""
    whole = concatenate([(text, node), (more, node)])
    if not isinstance(whole, Const | Template):
        return None
    before, after = (texts_of(each)[0] if len(texts_of(each)) == 1 else HOLE * 2 for each in (text, more))
    return Template(before + HOLE * 2 + after, guess(whole) or "", whole.taint, whole.origin, whole.passed_at)


def _filled(receiver: Const | Template, name: str, arguments: list[Value]) -> Value | None:
    """A text whose placeholders are replaced is no longer known, but still reads as it did."""
    if name not in ("replace", "replaceAll"):
        return None
    return Template(HOLE * 2, guess(receiver) or "", (receiver.taint | taint_of(arguments)) & ~LIVE, receiver.origin)
