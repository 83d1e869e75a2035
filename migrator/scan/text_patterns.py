"""Reads a regular expression that takes a command's text apart as the parts that a person would type."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

_TOKEN = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*\]|\(\?<\w+>|\(\?[:=!<]|.)((?:[?*+]|\{\d*,?\d*\})\??)?", re.DOTALL)
_SPACES = (" ", r"\s", r"[\s]", "[ ]")


@dataclass(frozen=True)
class Group:
    number: int
    name: str | None
    source: str
    before: str = ""  # the fixed text between the previous group and this one
    optional: bool = False  # with that text


class Layout(NamedTuple):
    groups: list[Group]
    ending: str


def layout_of(source: str) -> Layout | None:
    """None unless it is fixed text and groups in a row, of which some may be optional."""
    tokens = [(each[1], each[2] or "") for each in _TOKEN.finditer(source)]
    return _row(tokens, first=1)


def _row(tokens: list[tuple[str, str]], first: int) -> Layout | None:
    groups: list[Group] = []
    fixed, position = "", 0
    while position < len(tokens):
        token, repeat = tokens[position]
        position += 1
        if not token.startswith("("):
            if (typed := _typed(token, repeat)) is None:
                return None
            fixed += typed
            continue
        if (end := _closing(tokens, position)) is None or tokens[end][1] not in ("", "?"):
            return None
        inner, optional, position = tokens[position:end], bool(tokens[end][1]), end + 1
        captures = any(_captures(each) for each, _ in inner)
        if _captures(token) and not captures:
            source = "".join(each + times for each, times in inner)
            # A space before an optional group is only typed with it, but any other text always is.
            if optional and fixed.strip():
                return None
            groups.append(Group(first + len(groups), token[3:-1] or None, source, fixed, optional))
        elif token == "(?:" and not captures and optional:
            continue
        elif token == "(?:" and optional and (row := _row(inner, first + len(groups))) and len(row.groups) == 1:
            if row.ending.strip():
                return None
            if fixed.strip():  # as in `list(?:\s+(\w+))?`
                groups.append(Group(0, None, "", fixed))
                first -= 1
                fixed = ""
            groups.append(replace(row.groups[0], before=fixed + row.groups[0].before, optional=True))
        else:
            return None
        fixed = ""
    return Layout(groups, fixed)


def _captures(token: str) -> bool:
    return token == "(" or (token.startswith("(?<") and token.endswith(">"))


def _closing(tokens: list[tuple[str, str]], start: int) -> int | None:
    depth = 1
    for position, (token, _) in enumerate(tokens[start:], start):
        depth += token.startswith("(") - (token == ")")
        if not depth:
            return position
    return None


def _typed(token: str, repeat: str) -> str | None:
    if token in _SPACES:
        return " "
    if token in ("^", "$", r"\b") or repeat[:1] in ("?", "*"):
        return ""
    is_literal = (len(token) == 1 and token not in ".|){}") or (token[0] == "\\" and not token[1].isalnum())
    return token[-1] if is_literal and not repeat and token[-1] not in "{}" else None
