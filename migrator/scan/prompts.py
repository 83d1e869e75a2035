"""The texts that a bot gives to a model."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from migrator.analysis.graph import Edge, Frame, Sink
from migrator.analysis.values import HOLE, Const, Template, Value, guess
from migrator.effects.trace import Hit, Trace
from migrator.plan.model import Prompt
from migrator.scan.handler_slice import parts_of, slice_of
from migrator.text import without_secrets
from migrator.typescript.project import Project

NAMES_A_PROMPT = re.compile(r"prompt|instruction|persona", re.IGNORECASE)
_HOLES = re.compile(f"{HOLE}([^{HOLE}]*){HOLE}")
_TEXT_FILE = re.compile(r"[\w./-]+\.(?:md|txt|prompt|hbs|mustache|j2|jinja)\b")
_FEWEST_WORDS = 5
_MOST_PROMPTS = 8
_WRAPPERS = 3  # how many functions may lie between a prompt and the model


def given_to_a_model(traced: Trace, project: Project) -> list[Prompt]:
    asking = [hit for hit in traced.hits if hit.sink.kind == "llm" and hit.counts]
    if not asking:
        return []
    found = [each for hit in asking for each in _given_to(hit.sink, hit.step.frame)]
    # A function that many call is read without their prompts, so those are taken from the calls.
    wrappers = {step.frame.name for hit in asking for step in hit.step.path()[-_WRAPPERS:]}
    wrappers |= {hit.sink.call for hit in asking}
    for frame in traced.frames:
        for edge in [edge for edge in frame.edges if edge.target.is_named and edge.target.name in wrappers]:
            found += _given_to(edge, frame)
    for hit in traced.hits:
        if (path := prompt_file(hit, project)) and (text := project.read_text(path)):
            found.append(
                Prompt(name=posixpath.basename(path).partition(".")[0], text=without_secrets(text), file=path, line=1)
            )
    return list({each.text: each for each in found}.values())[:_MOST_PROMPTS]


def passed_on_by(method: Frame) -> list[Prompt]:
    """The sentences that a method and its helpers hand to other providers or to a model."""
    handler_slice = slice_of(method, lambda edge, entered: False)
    found = [each for call in handler_slice.calls for each in _given_to(call.edge, call.caller)]
    for frame in handler_slice.frames:
        found += [each for sink in frame.sinks if sink.kind == "llm" for each in _given_to(sink, frame)]
    return found


def prompt_file(hit: Hit, project: Project) -> str | None:
    """The repository's text file that a read names."""
    if hit.sink.kind != "read" or "readFile" not in hit.sink.call or not hit.sink.arguments:
        return None
    names = _TEXT_FILE.findall(guess(hit.sink.arguments[0]) or "")
    ending = "/" + names[-1].rpartition("../")[2].removeprefix("./").lstrip("/") if names else None
    paths = [path for path in project.other_files if ending and f"/{path}".endswith(ending)]
    return max(paths, key=lambda path: len(posixpath.commonprefix([path, hit.step.frame.file.path])), default=None)


@lru_cache(maxsize=1024)  # many commands lead to the same calls
def _given_to(call: Edge | Sink, frame: Frame) -> tuple[Prompt, ...]:
    return tuple(_among(call.arguments, frame, call.line))


def _among(values: list[Value], frame: Frame, line: int) -> Iterator[Prompt]:
    for value in parts_of(values, depth=4):
        text = guess(value) if isinstance(value, Const | Template) else None
        if text and isinstance(value, Const | Template) and (shown := _as_prompt(text)):
            origin = value.origin
            yield Prompt(
                name=origin.name if origin else frame.name.rpartition(".")[2],
                text=shown,
                file=origin.file if origin else frame.file.path,
                line=origin.line if origin else line,
            )


@lru_cache(maxsize=1024)
def _as_prompt(text: str) -> str | None:
    has_sentences = len(_HOLES.sub("", text).split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS
    return without_secrets(_HOLES.sub(r"{\1}", text).replace(HOLE, "")) if has_sentences else None
