"""Reads vocabulary.toml, and inflects its words."""

import re
import tomllib
from pathlib import Path
from typing import Literal, NamedTuple

Kind = Literal["see", "search", "create", "make", "examine", "change", "remove", "send", "run", "moderate", "join"]


class Verb(NamedTuple):
    kind: Kind
    korean: str
    alternative: str


class Noun(NamedTuple):
    korean: str
    alternative: str
    korean_alternative: str


class _Verbs(dict[str, Verb]):
    def __missing__(self, word: str) -> Verb:
        """A verb that undoes a known one is a change. Of any other, all that is known is that it does something."""
        if word.startswith(_UNDOING) and word[2:] in self:
            return Verb("change", f"{self[word[2:]].korean} 취소", f"no longer {word[2:]}")
        return Verb("run", "실행", word)


_UNDOING = ("un", "de")
_DATA = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
STRUCTURE = frozenset(_DATA["structure"].split())
EMPTY_VERBS = frozenset(_DATA["empty_verbs"].split())
ALSO_NOUNS = frozenset(_DATA["also_nouns"].split())
ASPECTS = frozenset(_DATA["aspects"].split())
UNCOUNTABLE = frozenset(_DATA["uncountable"].split())
SPELLINGS: dict[str, str] = {word.lower(): word for word in _DATA["spellings"].split()}
MANNERS: dict[str, str] = _DATA["manners"]
VERBS = _Verbs({word: Verb(*entry) for word, entry in _DATA["verbs"].items()})
NOUNS: dict[str, Noun] = {word: Noun(*entry) for word, entry in _DATA["nouns"].items()}
KOREAN_VERBS: dict[str, str] = _DATA["korean_verbs"]
# Of several words with one translation, the first listed. A verb wins over a noun.
FROM_KOREAN = {entry.korean: tuple(word.split()) for word, entry in reversed(NOUNS.items())}
FROM_KOREAN |= {entry.korean: (word,) for word, entry in reversed(VERBS.items())}


def is_verb(word: str) -> bool:
    return word in VERBS or (word.startswith(_UNDOING) and word[2:] in VERBS and word not in NOUNS)


def is_known_noun(word: str) -> bool:
    return singular(word) in NOUNS or word in ASPECTS or word in UNCOUNTABLE


def singular(word: str) -> str:
    if word in NOUNS or word in UNCOUNTABLE or len(word) < 4 or word.endswith(("ss", "us", "is", "js")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word.removesuffix("s")


def plural(word: str) -> str:
    if word in UNCOUNTABLE or word in ("people", "off") or (word.endswith("s") and not word.endswith("ss")):
        return word
    if word == "person":
        return "people"
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("ss", "ch", "sh", "x")) else "s")


def is_countable_singular(word: str) -> bool:
    return plural(word) != word and (word in NOUNS or not word.endswith("ing"))


def gerund(verb: str) -> str:
    is_doubled = re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]|submit|forget", verb)
    return (verb + verb[-1] if is_doubled else re.sub("(?<!e)e$", "", verb)) + "ing"


def base_form(word: str) -> str | None:
    """The known verb that `word` is, as in "lists", "list" or "verifies"."""
    word = word.lower()
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    return next((form for form in forms if is_verb(form)), None)
