"""Picks, from the bot's own words about a proposal, those that are fit for a user to read."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from migrator.plan.metadata.vocabulary import base_form
from migrator.plan.metadata.words import HANGUL, one_line
from migrator.plan.model import Proposal
from migrator.text import REDACTED

LONGEST_LINE = 400
LONGEST_SUMMARY = 200
PLACEHOLDER = re.compile(
    r"<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}|\S+\|\S+|@(?:name|user\w*|member|someone)\b|YYYY-MM-DD|HH:(?:MM|mm)"
)
_RUN_TIME_VALUE = "{value}"
_INTRODUCES = re.compile(r"^\W*$|(?::|\be\.g\.,?)\s*$|(?:^\W*/|: ).*(?:\bor|또는|\|)\s*$")
_PROSE = re.compile(r"^[,.;(]|^[은는이가을를로] |다\.?$")
_REMARK = re.compile(r"\w*[^\Ws] (?:and|or|is|are|of|command)\b")  # "Ban and mute share a table": the verb is a noun
_ABOUT_THE_SCREEN = re.compile(r"\s*(?:모달|명령어)(?: 열기)?$")
_END_OF_USAGE = re.compile(r"\s[-–—→:]\s|:\s|\s\((?:e\.g|ex|for ex|예)|\se\.g\.|[,;]?\s(?:or|또는)\s(?=/)|\s\|\s(?=/)")
_GLOSS = re.compile(r"[\s*_]*[-–—→:]\s+([^`]+)")
_CODE = re.compile(
    r"[`{}<>=→@#|]|\w\(|[a-z][A-Z]\w+[A-Z]|\b[a-z]+[A-Z]|\w_\w|\w\.\w+\(|(?:^|\s)/\w|\b[A-Z]+-\d|--"
    r"|\b(?:TODO|FIXME|NOTE|HACK)\b|(?i:\b(?:handlers?|use ?cases?|callers?|controller|dto|null|promise|throws?)\b)"
    r"|(?i:slash command)|유스케이스|핸들러"
)


class Usage(NamedTuple):
    """One place where the bot shows a command being typed."""

    command: str
    text: str  # what follows the command
    gloss: str  # what the bot says that it does

    @property
    def typed(self) -> str:
        return f"{self.command} {self.text}".strip()

    @property
    def is_example(self) -> bool:
        return bool(self.text) and not PLACEHOLDER.search(self.text)


def usages(proposal: Proposal, proposals: Iterable[Proposal]) -> list[Usage]:
    """The usages of this proposal's commands. `/leave cancel 3` is no usage of `/leave` if a sibling has it."""
    own = sorted({one_line(command.command) for command in proposal.commands}, key=lambda text: (-len(text), text))
    if not own or not proposal.material.usage:
        return []
    roots = tuple(command.split(" ")[0] + " " for command in own)
    others = [one_line(c.command) for other in proposals for c in other.commands if c.command.startswith(roots)]
    pattern = re.compile(rf"(?<![\w/])(?:{'|'.join(map(re.escape, own))})(?![\w-])")
    found = []
    for line in map(_with_whole_alternatives, proposal.material.usage):
        if len(line) > LONGEST_LINE or REDACTED in line:
            continue
        for match in pattern.finditer(line):
            usage = _usage_at(line, match)
            if not any(len(other) > len(match[0]) and f"{usage.typed} ".startswith(f"{other} ") for other in others):
                found.append(usage)
    return list(dict.fromkeys(found))


def _with_whole_alternatives(line: str) -> str:
    """`/faq [topic] | add [question]` is `/faq [topic] | /faq add [question]`."""
    line = re.sub("</?code>", "`", one_line(line))
    if line.startswith("/") and " | " in line and not re.search(r"[<\[{][^>\]}]* \| ", line):
        return re.sub(r" \| (?!/)", lambda _: f" | {line.split(' ')[0]} ", line)
    return line


def _usage_at(line: str, match: re.Match[str]) -> Usage:
    before, rest = line[: match.start()], line[match.end() :]
    closer = {"`": "`", '"': '"', "'": "'", "“": "”", "*": "*"}.get(before[-1:])
    # A long line with quotes is more often a prompt for a model than help for a user.
    if closer and closer in rest and (closer == "`" or len(line) <= LONGEST_SUMMARY // 2):
        text, _, after = rest.partition(closer)
    else:
        end = _END_OF_USAGE.search(rest)
        text, after = (rest[: end.start()], rest[end.start() :]) if end else (rest, "")
        if before.count("(") > before.count(")"):
            text = text.partition(")")[0]
        # In running prose, as in "Use /leave to book a day", what follows the command is not its text.
        is_prose = not _INTRODUCES.search(before) or _PROSE.search(text.strip())
        if (is_prose and not PLACEHOLDER.match(text.strip())) or _RUN_TIME_VALUE in line:
            text, after = "", ""
    gloss = _GLOSS.match(after)
    return Usage(match[0], "" if _RUN_TIME_VALUE in text else text.strip(), gloss[1] if gloss else "")


def summary(proposal: Proposal, found: Iterable[Usage]) -> str:
    """One sentence on what the proposal does: as declared, else from the help text, else from a doc comment."""
    written_for_users = [proposal.material.declared or "", *(usage.gloss for usage in found)]
    # Where a description was made at run time from the command's name, the scan leaves a gap at its end.
    name = proposal.commands[0].command.split(" ")[-1].lstrip("/") if proposal.commands else ""
    written_for_users[0] = re.sub("(?<= )…$", lambda _: name, written_for_users[0])
    for text in map(_first_sentence, written_for_users):
        if _says_something(text):
            return _without_siblings(text, proposal.replay.refused_words if proposal.replay else [])
    for text in map(_first_sentence, map(_purpose, proposal.material.docs)):
        states_a_purpose = base_form(text.split(" ")[0]) or HANGUL.search(text)
        if states_a_purpose and not _REMARK.match(text) and _says_something(text) and not _CODE.search(text):
            return text
    return ""


def _without_siblings(text: str, subcommands: list[str]) -> str:
    """In "Search the notes, or add one", the second half is the job of `/notes add`."""
    first, _, rest = re.sub(",? or ", "\n", text, count=1).partition("\n")
    return first if rest and rest.split(" ")[0] in subcommands and " " in first else text


def _purpose(doc: str) -> str:
    """A doc comment without the heading that only names the command, and without the word for its modal."""
    lines = [line for line in doc[:LONGEST_LINE].replace("@description", "").split("\n") if "slash command" not in line]
    text = re.sub(r"^(?:[가-힣]+: )?(?:`?/[^`—–:]+?`? [-—–] )?", "", "\n".join(lines).strip())
    return _ABOUT_THE_SCREEN.sub("", text.partition("\n")[0] if HANGUL.search(text) else text)


def _first_sentence(text: str) -> str:
    text = re.split(r",? \b(?:e\.g|i\.e)\.|[.!。](?:\s|$)|\s[—–]\s", one_line(text[:LONGEST_LINE]))[0]
    text = re.sub(r"\s\([^()]*\)|:[a-z_]+:", "", text)
    return re.sub(r"^[\W_]+|[\s*_:]+$", "", text)


def _says_something(text: str) -> bool:
    is_label = re.fullmatch(r"(?i)\S+( \S+)? (command|handler)", text) and not base_form(text.split(" ")[0])
    return " " in text and len(text) <= LONGEST_SUMMARY and not is_label and REDACTED not in text
