"""Turns bytes into a SourceFile, within limits."""

import operator
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Tree

from migrator.problems import Diagnostic
from migrator.typescript.folder import UnreadableError, utf8
from migrator.typescript.repairs import Edit, keywords_as_names, keywords_in_types, misparses, rejected_syntax
from migrator.typescript.source import SourceFile
from migrator.typescript.syntax import line

TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())
TSX = Language(tree_sitter_typescript.language_tsx())

MAX_NESTING = 2_000
MAX_NODES = 750_000
MAX_PARSE_SECONDS = 5.0
"""Of processor time, so that a busy machine gives the same plan."""

_QUICK_AT_WORST = 32_000
_CHUNK = 64_000
_REPAIR_ROUNDS = 3
_MAX_TRIALS = 12
_MAX_TRIAL_BYTES = 1_000_000
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def parse(path: str, content: bytes, diagnostics: list[Diagnostic]) -> SourceFile:
    """Raises UnreadableError for a file that is past a limit."""
    source = utf8(content)
    if b"\0" in source[:4096] and len(_CONTROL_BYTE.findall(source, 0, 4096)) > 40:
        raise UnreadableError("file-not-text", "it is binary, such as a video, and not TypeScript")
    parser = _TimedParser(TSX if path.endswith(".tsx") else TYPESCRIPT)
    tree = parser.parse(source)
    if _is_too_deep(tree.root_node):
        raise UnreadableError("file-too-deep", f"its code nests more than {MAX_NESTING:,} levels deep")
    tree = _repaired(parser, source, tree)
    damaged = tree.root_node.has_error
    if damaged:
        message = "This could not be parsed, so what depends on the file is treated as unknown."
        diagnostics.append(Diagnostic("syntax-error", message, path, line(_first_error(tree.root_node))))
    try:
        source.decode()
    except UnicodeDecodeError as error:
        message = "This is not UTF-8, so letters outside ASCII are lost; save the file as UTF-8."
        diagnostics.append(Diagnostic("file-not-utf8", message, path, source.count(b"\n", 0, error.start) + 1))
    return SourceFile(path, source, tree, damaged)


class _TimedParser:
    """For one file. All of its parses share one deadline."""

    def __init__(self, language: Language) -> None:
        self._parser = Parser(language)
        self._deadline = time.process_time() + MAX_PARSE_SECONDS

    def check_deadline(self) -> None:
        if time.process_time() > self._deadline:
            raise UnreadableError("file-too-slow", f"parsing it took more than {MAX_PARSE_SECONDS:g} s")

    def parse(self, source: bytes | bytearray) -> Tree:
        if len(source) <= _QUICK_AT_WORST:
            return self._parser.parse(source)
        try:
            tree = self._parser.parse(
                lambda offset, _: bytes(source[offset : offset + _CHUNK]),
                progress_callback=lambda *_: time.process_time() > self._deadline,
            )
        except ValueError:
            self.check_deadline()
            raise
        if tree.root_node.descendant_count > MAX_NODES:
            raise UnreadableError(
                "file-too-large", f"it has over {MAX_NODES:,} pieces of syntax, like a minified bundle"
            )
        # Only a parse from a callback can be stopped, but its nodes are slow to give their text. This one reuses it.
        return self._parser.parse(source, tree)


class _Reading(NamedTuple):
    seen: bytes
    """The source as the parser saw it."""
    tree: Tree


def _repaired(parser: _TimedParser, source: bytes, tree: Tree) -> Tree:
    best = accepted = _Reading(source, tree)
    if tree.root_node.has_error:
        accepted = _reread(parser, source, best, rejected_syntax(source, tree.root_node, parser.check_deadline))
        best = min(best, accepted, key=_damage)
    best = _without_misparses(parser, source, best)
    if best.tree.root_node.has_error:
        # A broken file stays damaged, and is not skipped as too slow, when the trials use up its time.
        with suppress(UnreadableError):
            best = min(best, _with_keywords_as_names(parser, source, accepted), key=_damage)
    return best.tree


def _without_misparses(parser: _TimedParser, source: bytes, reading: _Reading) -> _Reading:
    # One wrong tree can hide the next, as in `a + f<T>(x) + b!.c()`.
    for _ in range(_REPAIR_ROUNDS):
        before = reading
        reading = _reread(parser, source, before, misparses(before.seen, before.tree.root_node, parser.check_deadline))
        if reading is before:
            break
    return reading


def _with_keywords_as_names(parser: _TimedParser, source: bytes, reading: _Reading) -> _Reading:
    """The grammar takes a word for a keyword wherever one could stand, as in `i < unique.length`.

    Disguising a name does no harm, while disguising a real keyword makes an error or a type, so the parser can judge.
    """
    safe, doubtful = keywords_as_names(reading.seen)
    start = _without_misparses(parser, source, _reread(parser, source, reading, safe))
    # Two names can share one error, so that neither mends it alone. But an error can also hide a disguised keyword.
    best = _after_trials(parser, source, start, doubtful, keep=operator.le)
    if best.tree.root_node.has_error:
        best = min(_after_trials(parser, source, start, doubtful, keep=operator.lt), best, key=_damage)
    best = _without_misparses(parser, source, best)
    return _reread(parser, source, best, keywords_in_types(source, best.tree.root_node, chain(safe, *doubtful)))


def _after_trials(
    parser: _TimedParser, source: bytes, reading: _Reading, groups: list[list[Edit]], keep: Callable[[int, int], bool]
) -> _Reading:
    """Tries the group nearest to the first error each time. `keep` compares the damage with it and without it."""
    untried = list(groups)
    for _ in range(min(_MAX_TRIALS, _MAX_TRIAL_BYTES // len(source))):
        if not untried or not reading.tree.root_node.has_error:
            break
        parser.check_deadline()
        group = min(untried, key=partial(_distance, _first_error(reading.tree.root_node)))
        untried.remove(group)
        trial = _reread(parser, source, reading, group)
        if keep(_damage(trial), _damage(reading)):
            reading = trial
    return reading


def _distance(node: Node, edits: list[Edit]) -> int:
    return min(abs(offset - edge) for edge in (node.start_byte, node.end_byte) for offset, _ in edits)


def _reread(parser: _TimedParser, source: bytes, reading: _Reading, edits: Iterable[Edit]) -> _Reading:
    """The same reading when the edits change nothing."""
    pending = list(edits)
    if not pending or (seen := _edited(reading.seen, pending)) == reading.seen:
        return reading
    return _Reading(seen, _parse_disguised(parser, seen, source))


def _edited(source: bytes, edits: Iterable[Edit]) -> bytes:
    buffer = bytearray(source)
    for offset, replacement in edits:
        buffer[offset : offset + len(replacement)] = replacement
    return bytes(buffer)


def _parse_disguised(parser: _TimedParser, disguise: bytes, source: bytes) -> Tree:
    """A tree keeps the buffer that it was parsed from, and its nodes read whatever that holds later."""
    buffer = bytearray(disguise)
    tree = parser.parse(buffer)
    buffer[:] = source
    return tree


def _is_too_deep(root: Node) -> bool:
    """Looks only into nodes that are large enough to reach the limit, which in most files is none."""
    level = [root]
    for left in range(MAX_NESTING, 0, -1):
        level = [child for node in level if node.descendant_count > left for child in node.named_children]
        if not level:
            return False
    return True


def _errors(root: Node) -> Iterator[Node]:
    """The innermost nodes with an error, in order. One that the parser made up to recover is empty."""
    pending = [root]
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        pending += reversed(inner)
        if not inner:
            yield node


def _first_error(root: Node) -> Node:
    return next(_errors(root))


def _damage(reading: _Reading) -> int:
    root = reading.tree.root_node
    return sum(1 for _ in _errors(root)) if root.has_error else 0
