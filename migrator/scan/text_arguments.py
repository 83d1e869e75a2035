"""Typed arguments for a command whose handler cuts its text into positions, or into the groups of a pattern.

They are only a way to write the text, so they are offered only where they can write all that the handler reads.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis.command_text import CommandText
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import INPUT, Func, data
from migrator.frameworks.conversations import MENTION_MARKS
from migrator.plan.metadata.words import split
from migrator.plan.model import Argument, JsonSchema
from migrator.scan import code, days, guarantees, text_uses
from migrator.scan.features import Feature
from migrator.scan.guarantees import Guarantees
from migrator.scan.signature import Parameter
from migrator.scan.split import Branch
from migrator.scan.text_patterns import Group, layout_of
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.source import SourceFile

_COMPARES = ("===", "==", "!==", "!=")
_SAYS_NOTHING = {"arg", "args", "first", "second", "third", "word", "words", "part", "parts", "token", "raw", "str"}
_SAYS_NOTHING |= {"string", "text", "input", "rest", "match", "tokens", "param", "params", "trimmed"}
_A_DAY = re.compile(r"\(?\\d\{4\}\)?-\(?\\d\{2\}\)?-\(?\\d\{2\}")
_ANY_TEXT = re.compile(r"(?:\.|\[\\s\\S\])[+*]\??")
_WORD: JsonSchema = {"type": "string", "pattern": r"^\S+$"}


@dataclass(frozen=True)
class _Part:
    uses: list[Occurrence]
    schema: JsonSchema
    before: str = " "
    name: str | None = None
    required: bool | None = None  # None: its uses tell


class TextArguments(NamedTuple):
    parameters: dict[str, Parameter]
    template: str
    needs: dict[str, list[str]]  # an optional argument that can only be typed after others


def text_arguments(
    interpreter: Interpreter, feature: Feature, branch: Branch, *, needs_text: bool
) -> TextArguments | None:
    reader = _Reader(interpreter, feature, branch)
    found = reader.groups() or reader.positions() or reader.separated()
    if found is None or not reader.is_only_cut_up():
        return None
    parts, ending = found
    names = [part.name or reader.name_of(part.uses) for part in parts]
    if None in names or len(set(names)) < len(names):
        return None
    needed = [reader.is_needed(part) for part in parts]
    needed[0] |= needs_text
    parameters: dict[str, Parameter] = {}
    needs: dict[str, list[str]] = {}
    template, skippable = "", list[str]()
    for position, (name, part) in enumerate(zip(map(str, names), parts, strict=True)):
        # A word that is left out would hand its place to the next, unless fixed text tells them apart.
        required = needed[position] or (not part.before.strip() and any(needed[position:]))
        before = part.before if position else part.before.lstrip()
        prefix = "" if required or not before.strip() else before
        template += f"{'' if prefix else before}{{{name}}}"
        if not required and not prefix:
            needs |= {name: list(skippable)} if skippable else {}
            skippable.append(name)
        schema = reader.schema_of(name, part)
        schema = (
            {"minLength": 1}
            if required and schema.keys() <= {"type", "description"} and schema["type"] == "string"
            else {}
        ) | schema
        parameters[name] = Parameter(
            Argument(name=name, source="input", required=required, prefix=prefix), schema, data(INPUT)
        )
    return TextArguments(parameters, template + ending.rstrip(), needs)


class _Reader:
    def __init__(self, interpreter: Interpreter, feature: Feature, branch: Branch) -> None:
        self._project, self._feature, self._branch = interpreter.project, feature, branch
        self._guarantees = Guarantees(interpreter)
        self._frames = list(branch.context.reach.frames)
        self._start = len(branch.words)
        self._separated: set[int] = set()
        self._cuts = [
            (Occurrence(frame.file, node), value)
            for frame in self._frames
            for node, value in frame.cuts
            if isinstance(value, CommandText) and not value.is_command
        ]
        self._cuts += [each for place, said in self._cuts for each in text_uses.with_defaults(place, said)]

    def groups(self) -> tuple[list[_Part], str] | None:
        runs = {
            pattern.source: (Occurrence(frame.file, node), said)
            for frame in self._frames
            for node, said, pattern in frame.patterns
            if isinstance(said, CommandText)
            and said.shape == "text"
            and not said.is_command
            and (layout := layout_of(pattern.source))
            and layout.groups
        }
        if len(runs) != 1:
            return None
        ((source, ((file, site), said)),) = runs.items()
        layout, call = layout_of(source), code.call_at(site)
        if layout is None or call is None or said.offset > self._start:
            return None
        # At -1, the pattern is run over the whole message, with the command's name.
        groups = _after(layout.groups, (self._branch.command, *self._branch.words)[said.offset + 1 :])
        if not groups:
            return None
        uses = (
            self._uses_of_groups(file, call) if site != self._branch.entry.handler.node else self._uses_of_the_match()
        )
        parts = [
            _Part(
                uses.get(each.name or "", []) + uses.get(str(each.number), []),
                _of_group(each),
                each.before,
                each.name,
                not each.optional and not each.source.endswith("*"),
            )
            for each in groups
        ]
        return _with_mentions(parts, layout.ending)

    def positions(self) -> tuple[list[_Part], str] | None:
        words: dict[int, list[Occurrence]] = {}
        rests: dict[int, list[Occurrence]] = {}
        for place, said in self._cuts:
            if said.shape == "word" and said.offset >= self._start:
                words.setdefault(said.offset, []).append(place)
            elif said.shape in ("text", "words") and said.offset > self._start:
                rests.setdefault(said.offset, []).append(place)
        end = self._start + len(words)
        if not words or sorted(words) != list(range(self._start, end)) or any(offset > end for offset in rests):
            return None
        parts = [_Part(words[offset], _WORD) for offset in sorted(words)]
        passed = [
            each.name
            for each in self._feature.signature.parameters.values()
            if isinstance(each.value, CommandText) and (each.value.shape, each.value.offset) == ("text", end)
        ]
        joined = [each for each in self._joins() if each[1] >= self._start]
        if any(offset != end for _, offset in joined):
            return None
        rest = [*[place for place, _ in joined], *rests.get(end, [])]
        if rest or passed:
            parts.append(_Part(rest, {"type": "string"}, name=passed[0] if passed else self.name_of(rest) or "text"))
        return parts, ""

    def separated(self) -> tuple[list[_Part], str] | None:
        """`const [question, answer] = text.split('|')`."""
        calls = [(use.file, text_uses.split_of(use.node)) for use, offset in self._whole() if offset == self._start]
        calls += [(file, text_uses.split_of(node)) for (file, node), offset in self._joins() if offset == self._start]
        splits = [(file, call, pattern) for file, call in calls if call and (pattern := text_uses.pattern_for(call))]
        if len(splits) != 1:
            return None
        ((file, call, pattern),) = splits
        separator, elements = syntax.string_value(syntax.arguments(call)[0]), syntax.parts(pattern)
        names = [each.child_by_field_name("left") or each for each in elements]
        is_plain = (
            all(each.type == "identifier" for each in names) and text_uses.position_of(elements[-1]) == len(names) - 1
        )
        if not is_plain or len(mark := separator.strip()) != 1 or mark in "{}" or mark.isalnum():
            return None
        self._separated = {each.id for each in names}
        schema = {"type": "string", "pattern": "^[^" + "\\" * (mark in "\\]^-[") + mark + "]+$"}
        parts = [_Part([Occurrence(file, each)], schema, separator if n else "") for n, each in enumerate(names)]
        # Only the last can be left out: the separator before it would mark any other's place.
        return [*[replace(each, required=True) for each in parts[:-1]], parts[-1]], ""

    def _whole(self) -> list[tuple[Occurrence, int]]:
        """The uses of the text and of the list of its words, each with the position at which that begins."""
        whole = [
            (use, said.offset)
            for place, said in self._cuts
            if said.shape in ("text", "words") and said.offset <= self._start
            for use in self._uses(place)
        ]
        members = code.find(code.of_frames(self._frames), "member_expression")
        whole += [(each, 0) for each in members if syntax.member_name(each.node) == "text" and self._is_payloads(each)]
        return [each for each in dict.fromkeys(whole) if self._is_reached(each[0])]

    def is_only_cut_up(self) -> bool:
        """Whether nothing else is read from the text, such as a flag anywhere in it."""
        pattern = self._branch.entry.handler.pattern
        if pattern and pattern.source.endswith("$") and "(?:" not in pattern.source and self._uses_of_the_match():
            return True  # no other text reaches the handler
        followed = {place.node.id for place, _ in self._cuts} | self._separated
        entered = {
            call.id
            for frame in self._frames
            for edge in frame.edges
            if edge.target in self._frames
            and edge.target.cuts + edge.target.patterns
            and (call := code.call_at(edge.site))
        }
        return all(text_uses.is_cut_up(use.node, followed, entered) for use, _ in self._whole())

    def name_of(self, uses: list[Occurrence]) -> str | None:
        """The name that the use case has for it, else the first that says what it is."""
        names = [name for use in uses for name in self._names(use, steps=3)]
        parameters = self._feature.signature.parameters
        known = [name for name in names if name in parameters and parameters[name].argument.source == "input"]
        return next(
            (name for name in (*known, *names) if len(name) > 1 and not _SAYS_NOTHING.issuperset(split(name))), None
        )

    def is_needed(self, part: _Part) -> bool:
        if part.required is not None:
            return part.required
        if self._demanded(part).keys() & {"minLength", "enum", "type"}:
            return True
        if any(text_uses.has_a_fallback(use.node) for place in part.uses for use in (place, *self._uses(place))):
            return False
        parameter = self._feature.signature.parameters.get(part.name or self.name_of(part.uses) or "")
        return "pattern" in part.schema and (parameter is None or parameter.argument.required)

    def schema_of(self, name: str, part: _Part) -> JsonSchema:
        parameter = self._feature.signature.parameters.get(name)
        declared = parameter.schema if parameter and parameter.argument.source == "input" else {}
        uses = [use.node for place in self._carriers(part.uses) for use in self._uses(place)]
        holders = [syntax.wrapped(each)[1] for each in uses]
        calls = [code.method_of(each.parent) for each in holders if each.type == "arguments" and each.parent]
        numbers = [text_uses.NUMBERS[each] for each in calls if each in text_uses.NUMBERS]
        numbers += ["number" for each in holders if each.type == "unary_expression" and syntax.operator(each) == "+"]
        schema, sure = part.schema, self._demanded(part)
        if schema["type"] == "string" and "enum" not in schema:
            if numbers or declared.get("type") in ("number", "integer"):
                schema = {"type": numbers[0] if numbers else declared["type"]}
            elif "enum" in declared and parameter and isinstance(parameter.value, CommandText):
                return declared
            elif (days.is_in_parts(declared) or declared.get("format") == "date-time") and self._parses_days():
                return days.schema_of_a_date(declared)
            elif sure.keys() & {"enum", "pattern"}:
                schema = {"type": "string"}
        schema = guarantees.narrowed(schema, {key: value for key, value in sure.items() if key != "minLength"})
        compared = [syntax.parts(each)[-1] for each in holders if syntax.operator(each) in ("===", "==")]
        words = [syntax.string_value(each) for each in compared if each.type == "string"] or declared.get("enum", [])
        hints = [declared.get("description", "")]
        hints += [f"Such as {', '.join(dict.fromkeys(map(str, words)))}."] * (any(words) and "enum" not in schema)
        hints += [f"It must match {sure['pattern']}."] if "pattern" in sure else []
        return schema | ({"description": " ".join(filter(None, hints))} if any(hints) else {})

    def _demanded(self, part: _Part) -> JsonSchema:
        """What the handler's tests have made sure of by the time that it uses the part."""
        sure: JsonSchema = {}
        for file, node in [use for place in self._carriers(part.uses) for use in self._uses(place)]:
            if not text_uses.is_under_a_test(file, node):
                sure |= self._guarantees.tested(file, node, text_uses.dotted(node))
        return sure

    def _carriers(self, places: list[Occurrence]) -> list[Occurrence]:
        """The places, and the variables that hold the same word, tidied or as a number."""
        found = list(places)
        for place in found:
            for use in self._uses(place):
                holder = text_uses.converted(use.node).parent
                if (
                    holder
                    and holder.type == "variable_declarator"
                    and (name := code.field(holder, "name")).type == "identifier"
                ):
                    found += [Occurrence(use.file, name)] * (Occurrence(use.file, name) not in found)
        return found

    def _parses_days(self) -> bool:
        pieces = code.with_helpers(self._project, code.of_frames(self._frames))
        return any(_A_DAY.search(syntax.text(each.node)) for each in code.find(pieces, "regex_pattern"))

    def _uses(self, place: Occurrence) -> list[Occurrence]:
        """Where a variable is read. Any other expression is its own use."""
        is_variable = place.node.type in ("identifier", "shorthand_property_identifier_pattern")
        binding = self._project.index.bindings.of(*place) if is_variable else None
        if binding is None:
            return [place]
        return [each for each in self._project.index.uses_of_local(place.file, binding) if each.node != place.node]

    def _is_reached(self, use: Occurrence) -> bool:
        """A `case` or an `if` that calls something, and none of whose calls this branch makes, is a sibling's."""
        sites = [each.site for frame in self._frames if frame.file is use.file for each in code.calls_in(frame)]
        for around in reversed(syntax.ancestors(use.file.root, use.node)):
            is_branch = around.type == "switch_case" or (
                around.type == "statement_block" and around.parent is not None and around.parent.type == "if_statement"
            )
            if (
                is_branch
                and self._branch.words
                and "await" in self._project.index.references(use.file, around).keywords
            ):
                return any(site is not None and syntax.contains(around, site) for site in sites)
        return True

    def _is_payloads(self, member: Occurrence) -> bool:
        root = syntax.root_of(member.node)
        binding = self._project.index.bindings.of(member.file, root) if root.type == "identifier" else None
        return binding is not None and binding.declaration.type != "variable_declarator"

    def _joins(self) -> Iterator[tuple[Occurrence, int]]:
        """Each `words.slice(n).join(' ')`, with the position from which it takes the text."""
        for place, said in self._cuts:
            for use in filter(self._is_reached, self._uses(place)) if said.shape == "words" else ():
                node, offset = use.node, said.offset
                while (access := syntax.wrapped(node)[1]).type in syntax.ACCESSES and (call := syntax.call_of(access)):
                    node, given = call, [*map(syntax.text, syntax.arguments(call))]
                    if syntax.member_name(access) == "slice":
                        offset += int(given[0]) if len(given) == 1 and given[0].isdigit() else len(self._cuts) + 1
                    elif syntax.member_name(access) == "join":
                        yield Occurrence(use.file, call), offset

    def _uses_of_the_match(self) -> dict[str, list[Occurrence]]:
        """A listener that is registered by a pattern gets the match after the message."""
        function = self._branch.entry.handler.function
        if not isinstance(function, Func) or len(parameters := syntax.parameters(function.node)) != 2:
            return {}
        match = Occurrence(function.scope.file, code.field(parameters[1], "pattern"))
        if match.node.type == "array_pattern":
            return _by_position(*match)
        return self._uses_of_groups(match.file, *[each.node for each in self._uses(match)])

    def _uses_of_groups(self, file: SourceFile, *matches: Node) -> dict[str, list[Occurrence]]:
        found: dict[str, list[Occurrence]] = {}
        pending = list(matches)
        for node in pending:
            holder = syntax.wrapped(node)[1]
            if holder.type == "binary_expression" and syntax.operator(holder) in ("??", "||"):
                pending.append(holder)
            elif holder.type == "subscript_expression":
                found.setdefault(syntax.text(code.field(holder, "index")), []).append(Occurrence(file, holder))
            elif holder.type == "variable_declarator" and (pattern := code.field(holder, "name")).type == "identifier":
                pending += [each.node for each in self._uses(Occurrence(file, pattern))]
            elif holder.type == "variable_declarator":
                for position, uses in _by_position(file, pattern).items():
                    found.setdefault(position, []).extend(uses)
        return found

    def _names(self, place: Occurrence, steps: int) -> Iterator[str]:
        """The variables and members that a value is put in, nearest first."""
        file, node = place
        if node.type in ("identifier", "shorthand_property_identifier_pattern", "shorthand_property_identifier"):
            yield syntax.text(node)
        for use in self._uses(place) if steps else ():
            around = syntax.ancestors(file.root, use.node)[::-1]
            holder = next(
                (
                    each
                    for each in around
                    if each.type in ("pair", "variable_declarator", "object") or each.type.endswith("statement")
                ),
                None,
            )
            if holder is not None and any(
                syntax.operator(each) in _COMPARES for each in around[: around.index(holder)]
            ):
                continue  # that is a verdict on the word, and no name for it
            if holder is not None and holder.type == "pair":
                yield syntax.property_name(holder) or ""
            elif holder is not None and holder.type == "variable_declarator" and not text_uses.awaits(holder):
                if (name := code.field(holder, "name")).type == "identifier":
                    yield from self._names(Occurrence(file, name), steps - 1)
            else:
                yield from self._parameter_at(use.node, around)

    def _parameter_at(self, node: Node, around: list[Node]) -> Iterator[str]:
        call = code.call_at(self._feature.call.edge.site) if self._feature.call else None
        if call is not None and call in around:
            for slot, written in zip(self._feature.signature.slots, syntax.arguments(call), strict=False):
                if slot.argument and syntax.contains(written, node):
                    yield slot.argument


def _by_position(file: SourceFile, pattern: Node) -> dict[str, list[Occurrence]]:
    return {
        str(text_uses.position_of(each)): [Occurrence(file, each.child_by_field_name("left") or each)]
        for each in syntax.parts(pattern)
    }


def _after(groups: list[Group], words: tuple[str, ...]) -> list[Group] | None:
    """The groups that follow the subcommand, which a replay types itself."""
    groups = list(groups)
    for word in words:
        if not groups:
            return None
        first, _, rest = groups[0].before.strip().partition(" ")
        if first.lower() == word.lower():
            groups[0] = replace(groups[0], before=f"{rest} " if rest else "")
        elif not first and word in groups[0].source.split("|"):
            groups.pop(0)
        else:
            return None
    if groups and not groups[0].number and not groups[0].before.strip():
        groups.pop(0)
    return groups if all(each.number for each in groups) else None


def _of_group(group: Group) -> JsonSchema:
    source = group.source
    if source in (r"\d+", "[0-9]+"):
        return {"type": "integer", "minimum": 0}
    if _A_DAY.fullmatch(source):
        return {"type": "string", "format": "date"}
    if re.fullmatch(r"[\w-]+(\|[\w-]+)+", source):
        return {"type": "string", "enum": source.split("|")}
    # Letters in a pattern may be meant in either case, by a flag that a schema cannot carry.
    is_plain = guarantees.is_portable(source) and not any(map(str.isalpha, re.sub(r"\\.", "", source)))
    return {"type": "string"} | (
        {"pattern": f"^(?:{source})$" if "|" in source else f"^{source}$"}
        if is_plain and not _ANY_TEXT.fullmatch(source)
        else {}
    )


def _with_mentions(parts: list[_Part], ending: str) -> tuple[list[_Part], str]:
    """A person types `@name` where the pattern has `<@(\\w+)>`."""
    found = [*parts, _Part([], {}, ending)]
    for position, _ in enumerate(pairwise(found)):
        part, following = found[position : position + 2]
        if part.before.endswith(MENTION_MARKS) and following.before.startswith(">"):
            schema = _WORD | {"pattern": rf"^<?{part.before[-1]}\S+$", "description": f"As {part.before[-1]}name."}
            found[position] = replace(part, before=part.before[:-2], schema=schema)
            found[position + 1] = replace(following, before=following.before[1:])
    return found[:-1], found[-1].before
