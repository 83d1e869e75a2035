"""Cuts identifiers into words, and fits words into sentences."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

from anyascii import anyascii

from migrator.plan.metadata.vocabulary import SPELLINGS, STRUCTURE, singular
from migrator.text import printable

_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+")
HANGUL = re.compile("[가-힣]")
LONGEST_IDENTIFIER = 200


@cache
def split(identifier: str) -> tuple[str, ...]:
    """`getPRStatus`, `get-pr-status` and `GET_PR_STATUS` all give get, pr, status. Other scripts give nothing."""
    latin = unicodedata.normalize("NFC", identifier[:LONGEST_IDENTIFIER])
    if not latin.isascii():
        latin = "".join(anyascii(letter) if letter < "\u0250" else " " for letter in latin)
    return tuple(word.lower() for word in _WORD.findall(re.sub("(?i)use[-_]?case", "Usecase", latin)))


def transliterate(text: str) -> tuple[str, ...]:
    return tuple(re.findall("[a-z0-9]+", anyascii(unicodedata.normalize("NFC", text[:LONGEST_IDENTIFIER])).lower()))


def meaningful(identifier: str) -> tuple[str, ...]:
    """The words of a class, module or folder name, less those of the framework and the architecture."""
    words = split(identifier)
    kept = [word for word in words if word not in STRUCTURE]
    # "application" is a layer on its own, and a thing in JobApplication or AddApplication.
    return tuple(word for word in words if word in kept or (word == "application" and kept))


def without(words: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    stems = {singular(word) for word in others}
    return tuple(word for word in words if singular(word) not in stems)


def spoken(words: Iterable[str]) -> str:
    return " ".join(SPELLINGS.get(word, word) for word in words)


def label(identifier: str) -> str:
    return spoken(split(identifier)) or identifier


def with_article(text: str) -> str:
    return f"{'an' if re.match(r'(?i:[aeio]|u[^s]|hour)|[FHLMNRSX][A-Z]', text) else 'a'} {text}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def one_line(text: str) -> str:
    return printable(unicodedata.normalize("NFC", " ".join(text.split())))


def sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "。", "…")) else f"{text}."


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def product_name(slug: str) -> str:
    """`office-bot` as a person writes it: Office Bot. Nobody says which framework it is built with."""
    slug = re.sub(r"(?<=\w)[-_.]nest(js)?$", "", slug)
    return " ".join(capitalized(spoken([word])) for word in re.split(r"[-_.\s]+", slug) if word)
