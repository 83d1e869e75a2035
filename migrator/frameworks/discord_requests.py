"""The subcommands, groups and options that a handler asks Discord for, whatever was declared."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from migrator.analysis import command_text
from migrator.analysis.graph import Frame, WordTest
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import INPUT, TRUE, Const, Items, Obj, Value, data, string_of
from migrator.effects.trace import frames_below
from migrator.frameworks import discord_options
from migrator.frameworks.records import Handler, Option, Typed

Words = tuple[str, ...]
"""What follows a command's name: nothing, a subcommand, or a group and a subcommand."""

ASKS_FOR_A_WORD = ("getSubcommandGroup", "getSubcommand")
# These stand for the word that is to be found out, and for any word. Discord allows neither in a name.
_SOUGHT, _ANY = "?", "*"
AMONG_OTHERS = "#among others"  # as a pin: the last word stands in a list with more entries, as an option's name would
_NAME = re.compile(r"[\w-]+")


def words_of(typed: Typed) -> list[Value]:
    """The command's name, and those of its group and its subcommand."""
    if (command := string_of(typed.command)) is None:
        return [typed.command]
    name, *rest = command.lstrip("/").split(" ")
    unknown = {_SOUGHT: replace(typed.text, shape="word"), _ANY: data(INPUT)}
    return [command_text.any_command(name), *[unknown.get(word) or Const(word) for word in rest]]


@dataclass
class Reading:
    """The handler, read for one use of a command."""

    frames: list[Frame]
    options: list[Option]
    reads: set[str]

    @cached_property
    def tests(self) -> list[WordTest]:
        return [test for frame in self.frames for test in frame.word_tests if _NAME.fullmatch(test.word)]

    @cached_property
    def places(self) -> set[tuple[int, bool]]:
        """The calls that leave the project or show a component, each with whether it does more than answer."""
        sinks = {(each.site.id, each.kind != "reply") for frame in self.frames for each in frame.sinks if each.site}
        return sinks | {(each.site.id, True) for frame in self.frames for each in frame.components if each.site}


@dataclass
class Requests:
    """What the handler asks of one command."""

    interpreter: Interpreter
    handler: Handler
    command: str
    _readings: dict[Words, Reading] = field(default_factory=dict)

    def reading(self, words: Words) -> Reading:
        if words not in self._readings:
            asked = Obj({})
            typed = Typed(Const(" ".join([self.command, *words])), asked=asked)
            frames = list(frames_below(self.handler.read(self.interpreter, typed)))
            options = discord_options.listed_options(Items([*asked.fields.values()]))
            self._readings[words] = Reading(frames, options, typed.reads)
        return self._readings[words]

    def subcommands_beyond(self, declared: Collection[Words]) -> list[Words]:
        """Those that the handler has a branch for, and that the declaration lacks."""
        found: list[Words] = []
        groups = dict.fromkeys(words[:-1] for words in declared if len(words) > 1)
        if ASKS_FOR_A_WORD[0] in self.reading((_SOUGHT,)).reads:
            groups |= {(test.word,): None for test in self.reading((_SOUGHT, _ANY)).tests}
        for group in [(), *groups]:
            for word in self._tested_in(group, declared):
                words, known = (*group, word), [*declared, *found]
                if words in known or words in groups or self._names_an_option(words):
                    continue
                # Code that does not look at the group tests for one group's words in every other too.
                is_taken = any(each[-1] == word for each in known)
                if self.works_beyond(words, known) if is_taken else not declared or self._matters(words):
                    found.append(words)
        return found

    def works_beyond(self, words: Words, others: Collection[Words]) -> bool:
        """Whether it does something, other than to answer, that none of the others does."""
        own = self.reading(words).places.difference(*[self.reading(each).places for each in others])
        return any(is_work for _, is_work in own)

    def _names_an_option(self, words: Words) -> bool:
        """A route gets subcommands and options in one list, and only an option has a value."""
        if ASKS_FOR_A_WORD[-1] in self.reading(words).reads:
            return False
        typed = Typed(Const(" ".join([self.command, *words])), pins={AMONG_OTHERS: TRUE})
        self.handler.read(self.interpreter, typed)
        return "value" in typed.reads

    def _matters(self, words: Words) -> bool:
        """A listener of all commands may test for another command's word before it looks at the name."""
        return self.reading(words).places != self.reading((*words[:-1], "")).places

    def _tested_in(self, group: Words, declared: Collection[Words]) -> Iterator[str]:
        reading = self.reading((*group, _SOUGHT))
        for test in dict.fromkeys(reading.tests):
            is_a_start = test.prefix and any(words[-1].startswith(test.word) for words in declared)
            if not is_a_start and not (declared and _is_any_method(test, reading)):
                yield test.word


def _is_any_method(test: WordTest, reading: Reading) -> bool:
    """`this[word]` tests for every method of a class, also those that are there for the others."""
    together = {each.word for each in reading.tests if each.line == test.line}
    classes = {frame.owner for frame in reading.frames if frame.owner is not None}
    methods = [{name for name, _ in each.methods} - {"constructor"} for each in classes]
    return any(test.word in names and len(names) > 1 and names <= together for names in methods)
