"""The format of a catalog file: what the calls into one library do. docs/catalog.md describes it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal

RuleEffect = Literal[
    "read",
    "fetch",
    "write",
    "delete",
    "send",
    "llm",
    "exec",
    "unknown",
    "pure",
    "reply",
    "sql",
    "http",
    "graphql",
    "cypher",
]
NEW, SET, DECORATOR = "new ", "set ", "@"
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Rule:
    calls: tuple[str, ...]
    effect: RuleEffect
    target: str | None = None
    returns: str | None = None
    chained: str | None = None
    callback: str | None = None
    statement: tuple[str, ...] = ("0",)
    address: tuple[str, ...] = ()
    verb: tuple[str, ...] = ()
    recipient: tuple[str, ...] = ()
    irreversible: bool = False
    subject: int | None = None
    given: dict[str, RuleEffect] = field(default_factory=dict)
    unread: dict[str, RuleEffect] = field(default_factory=dict)
    prefix: str = ""
    fragment: bool = False
    fragments: tuple[str, ...] = ()
    message: tuple[str, ...] = ()
    body: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    function: str | None = None
    flags: str | None = None
    defaults: bool = False
    runs: str | None = None
    commands: str | None = None
    overrides: tuple[str, ...] = ()
    lasts: str | None = None
    remembers: bool = False
    alters: bool = False
    fills: str | None = None
    kept: RuleEffect | None = None


@dataclass(frozen=True)
class Hook:
    """A way for the bot to have its own code run at the library's calls."""

    names: tuple[str, ...]
    on: tuple[RuleEffect, ...]
    functions: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    members: bool = False
    at: tuple[str, ...] = ()


@dataclass(frozen=True)
class Library:
    name: str
    packages: tuple[str, ...]
    default: RuleEffect = "unknown"
    outside: bool = False
    keeps_functions: bool = True
    globals: tuple[str, ...] = ()
    injects: dict[str, str] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    hooks: tuple[Hook, ...] = ()
    version: Literal[1] = 1


class NamePattern:
    """One name of a pattern, such as `find*` or `{get,list}`. It never reaches into the next call of a chain."""

    def __init__(self, text: str) -> None:
        choices = _expanded(text)
        self.globs = [choice for choice in choices if "*" in choice or "?" in choice or "[" in choice]
        self.words = frozenset(choices).difference(self.globs)
        self.is_gap = text == "*"

    def matches(self, name: str) -> bool:
        return name in self.words or any(fnmatchcase(name, glob) for glob in self.globs)


class CallPattern:
    """One entry of a rule's `calls`."""

    def __init__(self, text: str) -> None:
        self.prefix, path = split_prefix(text)
        self.names = [NamePattern(name) for name in "".join(path.split()).split(".")]

    def matches(self, names: Sequence[str]) -> bool:
        last = self.names[-1]
        if not last.is_gap and not last.matches(names[-1]):
            return False
        # How many names of the path the pattern can have used up so far.
        reached = {0}
        for part in self.names[:-1]:
            if part.is_gap:
                reached = set(range(min(reached), len(names)))
            else:
                reached = {at + 1 for at in reached if at + 1 < len(names) and part.matches(names[at])}
            if not reached:
                return False
        return last.is_gap or len(names) - 1 in reached


def split_prefix(path: str) -> tuple[str, str]:
    """`new Worker` is a construction, `set session.count` an assignment, and `@Retry` a decorator."""
    prefix = next((each for each in (NEW, SET, DECORATOR) if path.startswith(each)), "")
    return prefix, path.removeprefix(prefix)


def _expanded(text: str) -> list[str]:
    found = _ALTERNATIVES.search(text)
    if not found:
        return [text]
    tails = _expanded(text[found.end() :])
    return [text[: found.start()] + choice + tail for choice in found[1].split(",") for tail in tails]
