"""What the user typed, followed through the ways in which handlers take it apart.

A handler is first read knowing nothing, which shows the words that it tests for. It is then read again for each
word, supposing that the text begins with it. Any operation that is not listed here yields plain input, which
rules out no branch. What a regular expression does to the text is found by running it on samples.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TypeGuard

from tree_sitter import Node

from migrator.analysis import patterns
from migrator.analysis.graph import Scope, WordTest
from migrator.analysis.values import (
    FALSE,
    INPUT,
    RULE,
    TRUE,
    UNDEFINED,
    Const,
    Items,
    Lib,
    Marked,
    Obj,
    Regex,
    Value,
    data,
    guess,
    is_nullish,
    string_of,
)
from migrator.typescript import syntax

_SPACES = (" ", r"\s", r"\s+", " +", "[ ]+", r"[\s]+")
_AFFIX = re.compile(r"/|[A-Za-z]*|(?:cmd|command|do|handle|on)_")
_FILLERS = ("qa", "qb", "qc", "qd")  # the words of a sample text
_ODD_ENDING = "-.q"
_UNCHANGED = {
    "trim",
    "trimStart",
    "trimEnd",
    "toLowerCase",
    "toLocaleLowerCase",
    "toUpperCase",
    "toString",
    "normalize",
}


@dataclass(frozen=True, slots=True)
class Supposed:
    """The text begins with `words`, where "" is its end, and the word after those is none of `others`."""

    words: tuple[str, ...] = ()
    others: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class CommandText(Value):
    supposed: Supposed
    # text, word, words (an array), length, gap (the index of the first space), spaced (a test of that), match,
    # initial and remainder (a word's first letter, and the others), name (a word between affixes), or kind
    shape: str = "text"
    offset: int = 0  # in words; the command of a whole message is at -1
    is_command: bool = False
    taint: int = INPUT
    is_dense: bool = False  # words: an empty text gives none, rather than one empty word
    command: Supposed | None = None  # of a whole message: its command, without the slash
    prefix: str = ""  # what stands before the word: the slash, or the "handle" of `handle${word}`
    suffix: str = ""
    is_capitalized: bool = False
    is_loose: bool = False  # other texts give this word too, as `--all list` gives "list" to a parser
    groups: tuple[tuple[str, CommandText], ...] = ()  # match: by number and by name
    is_sure: bool = False  # match: it has matched

    def key(self, depth: int) -> Hashable:
        return self

    def moved(self, by: int, shape: str) -> CommandText:
        if self.offset + by < 0 or not by:
            return replace(self, shape=shape)
        return replace(self, shape=shape, offset=self.offset + by, command=None, prefix="")


def any_command(*word: str, others: frozenset[str] = frozenset()) -> CommandText:
    """The name of a command, of which nothing is known but what is supposed here."""
    return CommandText(Supposed(word, others), "word", is_command=True)


def kind(*spellings: str) -> CommandText:
    """A payload's kind, which code compares with a number or with a member of some package's enum."""
    return CommandText(Supposed(spellings), "kind", taint=0)


def message(command: Value, text: CommandText) -> CommandText:
    """A whole message, such as "/add milk"."""
    known = command.supposed if isinstance(command, CommandText) else Supposed()
    if name := string_of(command):
        known = Supposed((name.removeprefix("/"),))
    return CommandText(text.supposed, offset=-1, command=known, prefix="/")


def _is_word(said: CommandText, word: str, scope: Scope, node: Node, **how: bool) -> bool | None:
    if said.prefix or said.suffix:
        if how.get("prefix") and said.prefix.startswith(word):
            return True
        if not word.lower().startswith(said.prefix.lower()) or not word.lower().endswith(said.suffix.lower()):
            return None if how.get("prefix") and said.suffix else False
        word = word[len(said.prefix) : len(word) - len(said.suffix)]
    if said.is_capitalized:
        if word[:1].islower():
            return False
        word = word[:1].lower() + word[1:]
    if said.offset < 0 and said.command is not None and (not word or "@" in word):
        return False  # a replay leaves out the bot's name
    supposed, offset = (said.command, 0) if said.offset < 0 else (said.supposed, said.offset)
    if supposed is None:
        return None
    known, of_command = supposed.words, said.is_command or said.offset < 0
    if offset < len(known):
        if known[offset] == word or (how.get("prefix") and said.offset < 0 and known[offset].startswith(word)):
            return True
        typed = known[offset].lower()
        return None if typed == word.lower() or (how.get("prefix") and typed.startswith(word.lower())) else False
    if offset > len(known) or "" in known:
        return None
    scope.frame.word_tests += (WordTest(word, syntax.line(node), of_command, **how),)
    others = frozenset() if said.is_loose and not of_command else supposed.others
    return False if f"{word}*" in others or (word in others and (of_command or not how.get("prefix"))) else None


def equals(said: CommandText, other: Value, scope: Scope, node: Node) -> bool | None:
    if said.shape == "length" and isinstance(other, Const) and other.value == 0:
        return _is_word(said, "", scope, node)
    if said.shape == "kind":
        spelled = other.method.lower().replace("_", "") if isinstance(other, Lib) else guess(other)
        return None if spelled is None else spelled in said.supposed.words
    literal = guess(other) if said.is_command else string_of(other)
    if said.shape == "initial" and said.prefix and literal:
        return literal == said.prefix[0]
    if literal is None or said.shape not in ("text", "word", "name"):
        return False if is_nullish(other) and is_filled(said, scope, node) else None
    if said.shape != "text" or not literal:
        return _is_word(said, literal, scope, node)
    first, _, rest = literal.partition(" ")
    begins = _is_word(said, first, scope, node, whole=not rest)
    if not begins:
        return begins
    return equals(said.moved(1, "text"), Const(rest), scope, node)


def is_present(said: CommandText, scope: Scope, node: Node) -> bool | None:
    """Whether it is other than `undefined`, which a word past the end of the text is."""
    if said.shape != "word" or said.is_command or said.offset < 0:
        return True
    filled = is_filled(said, scope, node)
    return None if filled is False and not said.is_dense and not said.offset else filled


def is_filled(said: CommandText, scope: Scope, node: Node) -> bool | None:
    if said.shape == "match":
        return said.is_sure or None
    if said.shape not in ("text", "word", "length") or said.is_command:
        return None
    empty = _is_word(said, "", scope, node)
    return None if empty is None else not empty


def exceeds(said: CommandText, operator: str, bound: object, scope: Scope, node: Node) -> bool | None:
    return is_filled(said, scope, node) if (said.shape, operator, bound) == ("length", ">", 0) else None


def merged(condition: Value, branches: list[Value]) -> Value | None:
    """`gap === -1 ? text : text.slice(0, gap)` is the first word either way, and so on for the rest."""
    said = [branch for branch in branches if isinstance(branch, CommandText)]
    if not isinstance(condition, CommandText) or condition.shape != "spaced" or not said:
        return None
    if len(said) == 1 and (said[0].shape, said[0].offset) == ("text", condition.offset + 1):
        return said[0] if "" in map(string_of, branches) else None
    if len(said) == 2 and said[0].offset == said[1].offset and {each.shape for each in said} == {"text", "word"}:
        return replace(said[0], shape="word")
    return None


def joined(pieces: list[Value], separator: str) -> Value | None:
    """A word that is capitalized or put between affixes, as the name of a method or a command is made."""
    if separator or {Marked, CommandText}.isdisjoint(map(type, pieces)):
        return None
    filled = [each for each in pieces if string_of(each) != ""]
    if len(filled) == 1 and isinstance(filled[0], Marked) and filled[0].meaning in ("user", "channel"):
        return filled[0]  # `${chat.id}` is `String(chat.id)`
    inner = [each for each in pieces if isinstance(each, CommandText)]
    if not inner:
        return None
    start = pieces.index(inner[0])
    sides = [[string_of(each) for each in side] for side in (pieces[:start], pieces[start + len(inner) :])]
    before, after = ("".join("?" if text is None else text for text in side) for side in sides)
    said, shapes = inner[0], [each.shape for each in inner]
    if not _AFFIX.fullmatch(before) or not _AFFIX.fullmatch(after) or len({each.offset for each in inner}) > 1:
        return None
    if shapes not in (["word"], ["name"], ["initial"], ["initial", "remainder"]) or (said.is_command and before == "/"):
        return said if shapes == ["word"] and not after else None
    shape = "initial" if shapes == ["initial"] else "name"
    is_capitalized = said.is_capitalized or len(inner) == 2
    prefix, suffix = before + said.prefix, said.suffix + after
    return replace(said, shape=shape, prefix=prefix, suffix=suffix, is_capitalized=is_capitalized)


def member(said: CommandText, name: str) -> Value:
    if said.shape == "match" and name == "groups":
        return Obj(dict(said.groups), data(INPUT))
    is_zero_when_empty = said.shape in ("text", "word") or (
        said.shape == "words" and (said.is_dense or said.offset > 0)
    )
    return replace(said, shape="length") if name == "length" and is_zero_when_empty else data(INPUT)


def item(said: CommandText, index: int) -> Value:
    if said.shape == "words" and index >= 0:
        return said.moved(index, "word")
    if index == 0 and (said.shape == "word" or (said.shape == "text" and said.prefix)):
        return replace(said, shape="initial")
    return dict(said.groups).get(str(index)) or data(said.taint)


def tail(said: CommandText, index: int) -> Value:
    return said.moved(index, "words") if said.shape == "words" else data(INPUT)


def method(said: CommandText, name: str, arguments: list[Value], scope: Scope, node: Node) -> Value | None:
    first = arguments[0] if arguments else UNDEFINED
    literal = first.source if isinstance(first, Regex) else string_of(first)
    number = first.value if isinstance(first, Const) and isinstance(first.value, float) else -1
    if said.shape == "words":
        return _words_method(said, name, literal, int(number), len(arguments))
    if said.shape in ("initial", "remainder") and name in _UNCHANGED:
        return said
    if said.shape not in ("text", "word"):
        return None
    if name in _UNCHANGED or (said.is_command and name in ("replace", "slice", "substring", "substr")):
        return said
    if name == "charAt" and number == 0:
        return item(said, 0)
    if name == "split" and literal is not None:
        return _split(said, literal if isinstance(first, Regex) else re.escape(literal), literal in _SPACES)
    if name in ("indexOf", "search") and literal in _SPACES:
        return replace(said, shape="gap")
    if name in ("slice", "substring", "substr") and arguments:
        return _sliced(said, arguments, int(number))
    if name in ("replace", "replaceAll") and literal and said.offset < 0 and string_of(arguments[-1]) in ("", " "):
        pattern = patterns.compiled(literal if isinstance(first, Regex) else re.escape(literal))
        return pattern and _edited(said, pattern.sub(string_of(arguments[-1]) or "", _sample(said), count=1))
    if name == "match" and isinstance(first, Regex):
        pattern = patterns.compiled(first.source) if said.shape == "text" else None
        if pattern and not pattern.groups and pattern.findall(_sample(said)) == _sample(said).split(" "):
            return replace(said, shape="words", is_dense=True, is_loose=first.source != r"\S+")
        return matches(said, first, scope, node)
    if name == "startsWith" and isinstance(first, Const) and literal and literal.strip():
        is_open = not literal.endswith(" ")
        begins = _begins(said, literal.split(), scope, node, prefix=is_open)
        # Without anything after it, the word has no space behind it.
        return FALSE if begins is False else TRUE if begins and is_open else data(INPUT)
    if name == "includes" and said.offset < 0 and literal and literal.startswith("/") and " " not in literal:
        # It may also stand further on in the text, so no other command rules it out.
        return TRUE if _is_word(said, literal, scope, node, prefix=True) else data(INPUT)
    return None


def _split(said: CommandText, separator: str, is_space: bool) -> Value | None:
    if is_space:
        return replace(said, shape="words") if said.shape == "text" else None
    pattern = patterns.compiled(separator)
    parts = pattern.split(sample := _sample(said)) if pattern else []
    if said.offset < 0 and parts == [sample]:
        return Items([replace(said, is_loose=said.shape == "text"), data(INPUT)], exact=True)
    is_by_words = said.shape == "text" and parts == _sample(said).split(" ")
    return replace(said, shape="words", is_loose=True) if is_by_words else None


def _sliced(said: CommandText, bounds: list[Value], start: int) -> Value | None:
    end = bounds[-1]
    skips_slash = start == 1 and said.prefix == "/"
    if isinstance(end, CommandText) and end.shape == "gap" and end.offset == said.offset:
        if len(bounds) == 1:
            return said.moved(1, "text")
        return replace(said, shape="word", prefix="" if skips_slash else said.prefix)
    if len(bounds) > 1 or start < 1:
        return None
    if said.offset < 0 and (skips_slash or (said.prefix and said.command and said.command.words)):
        return _edited(said, _sample(said)[start:])
    return replace(said, shape="remainder") if start == 1 and said.shape == "word" else None


def _sample(said: CommandText) -> str:
    """A text that it may be."""
    known = [*(said.command.words or ["q"])] if said.command and said.offset < 0 else []
    return said.prefix + " ".join([*known, *_FILLERS][: 1 if said.shape == "word" else None])


def _edited(said: CommandText, result: str) -> Value | None:
    """The part of a message that is left, from what is left of its sample."""
    sample = _sample(said)
    if result == sample:
        return replace(said, is_loose=said.shape == "text")
    if result == sample.removeprefix(said.prefix):
        return replace(said, prefix="")
    return said.moved(1, "text") if said.shape == "text" and result.strip() == sample.partition(" ")[2] else None


def are_words(value: Value) -> TypeGuard[CommandText]:
    return type(value) is CommandText and value.shape == "words"


def _words_method(said: CommandText, name: str, literal: str | None, number: int, count: int) -> Value | None:
    if name == "slice" and count == 1 and number >= 0:
        return tail(said, number)
    if name == "at" and number >= 0:
        return item(said, number)
    return replace(said, shape="text") if name == "join" and literal == " " else None


def _begins(said: CommandText, words: list[str], scope: Scope, node: Node, **how: bool) -> bool | None:
    """`how` is about the last of the words."""
    if said.shape == "word" and len(words) > 1:
        return False
    for index, word in enumerate(words):
        found = _is_word(said.moved(index, said.shape), word, scope, node, **(how if index == len(words) - 1 else {}))
        if not found:
            return found
    return True


def _opens_with(said: CommandText, source: str, opening: patterns.Opening, scope: Scope, node: Node) -> bool | None:
    words, then = opening.text.split(), opening.then
    if not words:
        return None
    rest, is_spaced = said.moved(len(words), "text"), opening.text.endswith(" ")
    if is_spaced or then == "end":
        ends = then == "end" and said.shape == "text"
        found = _begins(said, words, scope, node, whole=ends)
        if not found or (said.shape == "word" and not is_spaced):
            return found
        is_empty = said.shape == "word" or _is_word(rest, "", scope, node)
        if ends:
            return is_empty
        return False if is_empty else True if is_empty is False and then == "anything" else None
    names_the_command = said.offset + len(words) == 0 and words[0] != said.prefix
    if then == "more" and names_the_command and not patterns.may_end_a_word(source, opening.text):
        words[-1] += "*" * (not (said.command and said.command.words))  # only the start of a name
    elif then != "boundary" and not names_the_command:
        return False if _begins(said, words[:-1], scope, node) is False else None
    found = _begins(said, words, scope, node, prefix=then != "boundary" or not names_the_command)
    return None if found and then == "more" else found


def matches(said: CommandText, pattern: Regex, scope: Scope, node: Node, *, at_start: bool = False) -> Value:
    """With `at_start`, the pattern counts as anchored."""
    source, unknown = pattern.source, data(INPUT | pattern_taint(pattern))
    is_anchored = at_start or patterns.is_anchored(source)
    if said.shape not in ("text", "word") or not (is_anchored or said.offset < 0):
        scope.frame.patterns += ((node, said, pattern),)
        return unknown
    verdicts = {each: _opens_with(said, source, each, scope, node) for each in patterns.openings(source)}
    possible = [each for each, verdict in verdicts.items() if verdict is not False]
    if not possible:
        return FALSE if is_anchored else unknown
    scope.frame.patterns += ((node, said, pattern),)
    is_sure = True in verdicts.values()
    groups = _groups(said, source, possible) if is_anchored or is_sure or possible[0].text == "/" else ()
    if not groups:
        return replace(said, shape="match", is_sure=True) if is_sure else unknown
    return replace(said, shape="match", taint=INPUT | RULE, groups=groups, is_sure=is_sure)


def _groups(said: CommandText, source: str, possible: list[patterns.Opening]) -> tuple[tuple[str, CommandText], ...]:
    """The groups that hold a word of the text, or all of it from some word on."""
    plain, odd = [], []
    for opening in possible:
        start = opening.text if opening.text.strip(said.prefix) else said.prefix + "q" * (said.offset < 0)
        words = [*start.split(), *_FILLERS]
        for count in range(1, 2 if said.shape == "word" else len(words) + 1):
            plain.append(_parts_in(said, source, words[:count]))
            for index in range(said.offset < 0, count):
                odd.append(
                    _parts_in(said, source, [*words[:index], words[index] + _ODD_ENDING, *words[index + 1 : count]])
                )
    found = {}
    for name in dict.fromkeys(name for each in plain for name in each):
        if common := frozenset.intersection(*[each[name] for each in plain if name in each]):
            part = max(common, key=lambda each: each.shape)
            is_loose = said.is_loose or any(part not in each[name] for each in odd if name in each)
            found[name] = replace(part, is_loose=is_loose)
    return tuple(found.items())


def _parts_in(said: CommandText, source: str, words: list[str]) -> dict[str, frozenset[CommandText]]:
    """For each group that is filled when the text is these words, the parts of the text that it may be."""
    found = patterns.search(source, " ".join(words))
    if found is None:
        return {}
    parts = [(word, said.moved(index, "word")) for index, word in enumerate(words)]
    parts += [(" ".join(words[index:]), said.moved(index, said.shape)) for index in range(len(words))]
    parts += [(text.removeprefix(part.prefix), replace(part, prefix="")) for text, part in parts if part.prefix]
    groups = {**{str(number): text for number, text in enumerate(found.groups(), 1)}, **found.groupdict()}
    return {
        name: frozenset(part for text, part in parts if text == held.strip())
        for name, held in groups.items()
        if held and held.strip()
    }


def pattern_taint(pattern: Regex) -> int:
    """A test for digits says no more than a type does."""
    return 0 if pattern.source in (r"^\d+$", "^[0-9]+$") else RULE
