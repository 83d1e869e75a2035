"""What may run of a command when its model call never returns.

The bridge stops a data tool by handing the bot a promise that never settles. Code is ruled out only where it can be
reached no other way than past an `await` of that promise. All else counts, `catch` and `finally` included.
"""

from collections.abc import Callable
from copy import copy

from tree_sitter import Node

from migrator.analysis.graph import Edge, Frame, Sink
from migrator.analysis.values import Func, fields_of
from migrator.plan.metadata.words import split
from migrator.plan.model import Bypass, Member
from migrator.scan import code
from migrator.typescript import syntax
from migrator.typescript.project import Project
from migrator.typescript.queries import has_keyword, of_type

_MAY_BE_SKIPPED = ("ternary_expression", "binary_expression", *syntax.FUNCTIONS)
_HOLDS_NOTHING = ("map", "flatMap", "forEach", "reduce", "then", "catch")
_RELEASES = {"release", "unlock"}
_SIMPLE = ("expression_statement", "lexical_declaration", "variable_declaration", "return_statement")


class BeforeTheModel:
    def __init__(
        self,
        project: Project,
        is_stop: Callable[[Edge | Sink], bool],
        is_bookkeeping: Callable[[Edge], bool],
        member_of: Callable[[Edge], Member],
    ) -> None:
        self._project, self._is_stop, self._is_bookkeeping, self._member_of = (
            project,
            is_stop,
            is_bookkeeping,
            member_of,
        )
        self._pruned: dict[Frame, Frame] = {}
        self._stopping: set[Frame] = set()  # those that may reach a stop
        self._hanging: set[Frame] = set()  # those that do, unless they throw
        self.bypass: list[Bypass] = []
        self.doubts: list[str] = []

    def pruned(self, frame: Frame) -> Frame:
        """The frame without its stops, and without all that only runs after one."""
        if frame in self._pruned or frame.effect_free:
            return self._pruned.get(frame, frame)
        self._pruned[frame] = frame  # a call of itself is left whole
        calls = [each for each in frame.edges if not self._is_stop(each) and not self._is_bookkeeping(each)]
        targets = {edge: self.pruned(edge.target) for edge in calls}
        stops = [each for each in code.calls_in(frame) if self._is_stop(each)]
        leading = [*stops, *[each for each in calls if each.target in self._stopping]]
        if not leading:
            return frame
        self._stopping.add(frame)
        wrappers = [edge for edge in frame.edges if self._is_bookkeeping(edge) and self._bypasses(edge, leading)]
        body = frame.node.child_by_field_name("body") if frame.node else None
        walk = _Walk(
            self._waits(frame, stops, wrappers), {call.id for each in stops if (call := code.call_at(each.site))}
        )
        if body is not None:
            hangs = walk.blocks(body) if body.type == "statement_block" else walk.waits(body, is_returned=True)
            self._hanging.update([frame] if hangs and not walk.may_return else [])
            self._note_doubts(frame, body, leading)
            self._note_holders(frame, [each for each in leading if all(each.site != one.site for one in wrappers)])
            self._note_releases(frame, body, walk)
        result = self._pruned[frame] = copy(frame)
        live = [each for each in frame.edges if walk.is_live(each.site) and each not in stops and each not in wrappers]
        unclosed = {each.provider for each in frame.edges if self._is_bookkeeping(each) and not walk.is_live(each.site)}
        opening = [each for each in live if each.provider and each.provider in unclosed and self._is_bookkeeping(each)]
        for edge in opening:
            self._add(Bypass(member=self._member_of(edge)))
        result.edges = [_redirected(each, targets.get(each, each.target)) for each in live if each not in opening]
        result.sinks = [each for each in frame.sinks if walk.is_live(each.site) and each not in stops]
        return result

    def _waits(self, frame: Frame, stops: list[Edge | Sink], wrappers: list[Edge]) -> set[Node]:
        """The calls that never return: all that they may lead to is a stop, or hangs."""
        by_call: dict[Node, list[Edge | Sink]] = {}
        for each in (*frame.edges, *stops):
            if each not in wrappers and (call := code.call_at(each.site)) is not None:
                by_call.setdefault(call, []).append(each)
        bypassed = {code.call_at(each.site) for each in wrappers}

        def hangs(call: Node, each: Edge | Sink) -> bool:
            if isinstance(each, Sink) or each in stops:
                return True
            # Whoever is handed a closure may call it or not, unless that is the bridge.
            is_handed = _is_written_in(call, each.target) and call not in bypassed
            return each.target in self._hanging and not is_handed

        hanging = [call for call in by_call if all(hangs(call, each) for each in by_call[call])]
        return {call for call in hanging if not any(each.type == "optional_chain" for each in _callee_parts(call))}

    def _bypasses(self, wrapper: Edge, leading: list[Edge | Sink]) -> bool:
        closures = {each.target.node for each in leading if isinstance(each, Edge) and each.site == wrapper.site}
        for index, argument in enumerate(wrapper.arguments) if wrapper.provider else ():
            for field, value in [(None, argument), *fields_of(argument).items()]:
                if isinstance(value, Func) and value.node in closures:
                    member, functions = self._member_of(wrapper), self._called_parameters(value)
                    self._add(Bypass(member=member, argument=index, field=field, functions=functions))
                    return True
        return False

    def _called_parameters(self, closure: Func) -> list[str]:
        """The functions that a closure calls on what its wrapper hands it."""
        given = [each.child_by_field_name("pattern") or each for each in syntax.parameters(closure.node)[:1]]
        names = {token for each in given for token in syntax.tokens(each)}
        calls = of_type(closure.node, "call_expression")
        dotted = [(syntax.dotted_name(syntax.callee(each)) or "").split(".") for each in calls]
        return sorted({each[-1] for each in dotted if each[0] in names and len(each) <= 2})

    def _add(self, bypass: Bypass) -> None:
        for known in self.bypass:
            if known.member == bypass.member:
                known.functions = sorted({*known.functions, *bypass.functions})
                return
        self.bypass.append(bypass)

    def _note_holders(self, frame: Frame, leading: list[Edge | Sink]) -> None:
        """A mutex, a transaction or a pool that runs a closure keeps its place for as long as that does not end."""
        for edge in [each for each in leading if isinstance(each, Edge) and not each.target.is_named]:
            call = code.call_at(edge.site)
            if call is None or not _is_written_in(call, edge.target):
                continue
            runners = code.of_frames(
                each.target for each in frame.edges if each.site == edge.site and each.target.is_named
            )
            cleans_up = any(has_keyword(each.node, "finally") for each in runners)
            if cleans_up if runners else code.method_of(call) not in _HOLDS_NOTHING:
                self.doubts.append(
                    f"the call at {frame.file.path}:{syntax.line(call)} may hold a lock until the model answers"
                )

    def _note_releases(self, frame: Frame, body: Node, walk: "_Walk") -> None:
        written = (body.text or b"").lower()
        for call in of_type(body, "call_expression") if any(each.encode() in written for each in _RELEASES) else ():
            if _RELEASES.intersection(split(code.method_of(call) or "")) and not walk.is_live(call):
                self.doubts.append(f"the lock that is released at {frame.file.path}:{syntax.line(call)} would stay")

    def _note_doubts(self, frame: Frame, body: Node, leading: list[Edge | Sink]) -> None:
        references = self._project.index.references
        for call in filter(None, [code.call_at(each.site) for each in leading]):
            for around in syntax.ancestors(body, call) if syntax.contains(body, call) else ():
                place = f"{frame.file.path}:{syntax.line(around)}"
                if around.type == "call_expression" and syntax.dotted_name(syntax.callee(around)) == "Promise.race":
                    self.doubts.append(f"the model call races something else at {place}")
                if (finalizer := around.child_by_field_name("finalizer")) is not None:
                    earlier = [
                        references(frame.file, each)
                        for each in syntax.parts(around.parent)
                        if each.end_byte <= around.start_byte
                    ]
                    undoes = references(frame.file, finalizer)
                    if any(
                        undoes.own_members - {"logger"} & each.own_members
                        or (undoes.names & each.names and not undoes.own_members)
                        for each in earlier
                    ):
                        self.doubts.append(
                            f"the `finally` of the `try` at {place} may release what was taken before it"
                        )


def _is_written_in(call: Node, frame: Frame) -> bool:
    if frame.node is None or not syntax.contains(call, frame.node):
        return False
    return syntax.FUNCTIONS.isdisjoint(each.type for each in syntax.ancestors(call, frame.node))


def _callee_parts(call: Node) -> list[Node]:
    return [*call.children, *code.own_nodes(syntax.callee(call))]


def _redirected(edge: Edge, target: Frame) -> Edge:
    result = copy(edge)
    result.target = target
    return result


class _Walk:
    """Goes through one function's statements, and notes those that cannot be reached."""

    def __init__(self, waits: set[Node], stops: set[int]) -> None:
        self._waits, self._stops = waits, stops
        self._dead: list[Node] = []
        self._enclosing: set[int] = set()  # the calls that have an awaited one among their arguments
        self.may_return = False

    def is_live(self, site: Node | None) -> bool:
        call = code.call_at(site)
        is_dead = site is not None and any(syntax.contains(each, site) for each in self._dead)
        return not is_dead and (call is None or call.id not in self._enclosing)

    def blocks(self, statement: Node) -> bool:
        """Whether it never hands on to the statement after it."""
        kind = statement.type
        if kind in ("statement_block", "else_clause", "switch_case", "switch_default"):
            inner = syntax.parts(statement)
            for position, each in enumerate(inner):
                if self.blocks(each):
                    self._dead += inner[position + 1 :]
                    return not kind.startswith("switch")
            return False
        if kind in _SIMPLE:
            waits = self.waits(statement, is_returned=False) or (
                kind == "return_statement"
                and any(self.waits(each, is_returned=True) for each in syntax.parts(statement))
            )
            self.may_return |= kind == "return_statement" and not waits
            return waits or kind == "return_statement"
        if kind == "if_statement":
            branches = [self.blocks(each) for each in syntax.parts(statement)[1:]]
            return branches == [True, True]
        if kind == "try_statement":
            return self._try(statement)
        for each in syntax.parts(statement) if kind not in syntax.FUNCTIONS else ():
            self.blocks(each)
        return kind == "throw_statement"

    def waits(self, node: Node, *, is_returned: bool) -> bool:
        """Whether working it out surely awaits, or hands on, a call that never returns."""
        if not any(syntax.contains(node, each) for each in self._waits):
            return False
        if node.type in _MAY_BE_SKIPPED or node.child_by_field_name("optional_chain") is not None:
            return False
        is_awaited = is_returned or any(each.type == "await" for each in node.children)
        if is_awaited and syntax.unwrapped(node) in self._waits:
            return True
        # The grammar reads `await f<T>()` as `(await f)<T>()`.
        callee = node.child_by_field_name("function")
        if node in self._waits and callee is not None and callee.type == "await_expression":
            return True
        if any(self.waits(each, is_returned=False) for each in syntax.parts(node)):
            self._enclosing.add(node.id)
            return True
        return False

    def _try(self, statement: Node) -> bool:
        body, *clauses = syntax.parts(statement)
        returned_before = self.may_return
        blocks = self.blocks(body)
        calls = [
            each
            for each in code.own_nodes(body)
            if each.type in ("call_expression", "new_expression", "throw_statement")
        ]
        earlier = [each for each in calls if self.is_live(each) and each.id not in self._stops]
        if blocks and not earlier and self.may_return == returned_before and calls:
            self._dead += clauses  # nothing can throw before the stop
            return True
        ends = {each.type: self.blocks(code.field(each, "body")) for each in clauses}
        return blocks and ends.get("catch_clause", True)
