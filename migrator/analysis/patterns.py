"""JavaScript's regular expressions: the literal words that a matching text begins with, and a way to run one."""

import re
import warnings
from functools import cache
from typing import Literal, NamedTuple

_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:[:=!]|<[=!]|<\w+>))?|(?:[?*+]|\{[\d,]+\})\??|.", re.DOTALL)
_SPACES = (" ", r"\s", "[ ]", r"[\s]")
_MOST_OPENINGS = 64
_LONGEST_SAMPLE = 200


class Opening(NamedTuple):
    """`^add (\\d+)` opens with "add " and wants `more`. Any white space in `text` is one space."""

    text: str
    then: Literal["anything", "end", "boundary", "more"] = "anything"


def is_anchored(source: str) -> bool:
    return all(each.text.startswith("^") for each in _openings(source))


def openings(source: str) -> list[Opening]:
    """One for each way through the alternatives and the optional parts."""
    return list(dict.fromkeys(Opening(each.text.removeprefix("^").lstrip(), each.then) for each in _openings(source)))


@cache
def _openings(source: str) -> list[Opening]:
    found = _alternatives(_TOKEN.findall(source)[::-1])
    return [Opening(re.sub(" +", " ", each.text), each.then) for each in found]


def _alternatives(tokens: list[str]) -> list[Opening]:
    """Takes tokens from the end of the list, up to the bracket that closes the group."""
    found: list[Opening] = []
    current = [Opening("")]
    while tokens and (token := tokens.pop()) != ")":
        if token == "|":
            found, current = found + current, [Opening("")]
            continue
        inner = _alternatives(tokens) if token.startswith("(") else _atom(token)
        if token in ("(?=", "(?!", "(?<=", "(?<!"):
            inner = [Opening("", "more")]
        if tokens and len(tokens[-1]) and tokens[-1][0] in "?*+{":
            inner = _repeated(inner, tokens.pop()[0])
        following = list(dict.fromkeys(_followed(one, other) for one in current for other in inner))
        current = following if len(following) <= _MOST_OPENINGS else [Opening(each.text, "more") for each in current]
    return found + current


def _atom(token: str) -> list[Opening]:
    if token in _SPACES:
        return [Opening(" ")]
    if token in ("$", r"\b"):
        return [Opening("", "end" if token == "$" else "boundary")]
    if re.fullmatch(r"\[(?:[\w @]|\\s){1,3}\]", token):
        return [Opening(each) for each in token[1:-1].replace(r"\s", " ")]
    is_literal = (len(token) == 1 and token != ".") or (token[0] == "\\" and not token[1].isalnum())
    return [Opening(token[-1]) if is_literal else Opening("", "more")]


def _repeated(inner: list[Opening], quantifier: str) -> list[Opening]:
    if quantifier != "?" and (inner != [Opening(" ")] or quantifier == "{"):
        inner = [Opening("" if quantifier == "{" else each.text, "more") for each in inner]
    return [*inner, Opening("")] if quantifier in "?*" else inner


def _followed(one: Opening, other: Opening) -> Opening:
    if one.then == "anything" or (one.then == "boundary" and (other.text[:1] == " " or other == Opening("", "end"))):
        return Opening(one.text + other.text, other.then)
    return one if other == Opening("") or one.then == "end" else Opening(one.text, "more")


@cache
def compiled(source: str, flags: int = 0) -> re.Pattern[str] | None:
    """None where Python lacks it or reads it otherwise, as a back-reference, and where it could take for ever."""
    if re.search(r"[+*}]\)[+*{]|\\[1-9]", source):
        return None
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about `[[`
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", source).replace("[^]", r"[\s\S]"), re.ASCII | flags)
    except (re.error, OverflowError, RecursionError):
        return None


def search(source: str, sample: str) -> re.Match[str] | None:
    pattern = compiled(source)
    return pattern.search(sample[:_LONGEST_SAMPLE]) if pattern else None


def may_match(source: str, text: str) -> bool:
    """With or without the flag that ignores case."""
    ways = [compiled(source), compiled(source, re.IGNORECASE)]
    return any(each is None or each.search(text[:_LONGEST_SAMPLE]) for each in ways)


def rules_out(source: str, start: str, *, is_whole: bool) -> bool:
    """Whether no text that begins so can match, whatever the flags."""
    if len(start) > _LONGEST_SAMPLE or not (start.isascii() and start.isprintable()):
        return False
    if is_whole:
        return not may_match(source, start)
    start = start.lower().partition(" ")[0]
    words = [each.text.lower().partition(" ")[0] for each in openings(source)]
    return is_anchored(source) and not any(start.startswith(word) or word.startswith(start) for word in words)


def may_end_a_word(source: str, text: str) -> bool:
    """Whether the last word of an opening is a whole one, as in `^/add(.*)` and not in `^/add_(\\d+)`."""
    return any(search(source, text + rest) for rest in ("", " a", " 1"))
