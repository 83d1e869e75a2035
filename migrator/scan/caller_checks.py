"""The tests in a handler that judge the caller, and their names as guards.

The taint of a test only says that a verdict may have gone into it: whatever is assigned or worked out after a check has
it too. So a guard must also decide over something, and show its verdict in the code.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from migrator.analysis.graph import Frame
from migrator.analysis.values import CHECK, taint_of
from migrator.nest.conventions import JUDGES_CALLER
from migrator.plan.metadata.words import split
from migrator.plan.model import Guard
from migrator.scan import code
from migrator.scan.handler_slice import Test
from migrator.scan.split import Branch
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Index
from migrator.typescript.queries import has_keyword
from migrator.typescript.source import SourceFile

_STANDING = re.compile(r"role|admin|permission|banned|blocked|owner|moderator|manager|staff|allowed|access", re.I)
_EQUALS = ("==", "===", "!=", "!==")
_LOOKS_UP = ("includes", "has", "indexOf")
_SUBJECTS = {
    **dict.fromkeys(("channel", "chat"), "channel"),
    **dict.fromkeys(("team", "guild"), "team"),
    **dict.fromkeys(("user", "username", "member", "from", "sender", "author", "caller"), "caller"),
}
_SAYS_NOTHING = {
    "command", "body", "payload", "interaction", "ctx", "id", "process", "env", "length", "cache", "includes", "has",
    "some", "split", "toString",
}  # fmt: skip
_MAKES_OTHER_DATA = ("ternary_expression", "new_expression", "array", "object", "template_string")
_MOST_STEPS = 3


def may_depend_on_one(test: Test) -> bool:
    return bool(test[1].taint & CHECK)


def among(tests: list[Test], branch: Branch) -> list[Test]:
    """Those of the branch's tests that judge the caller."""
    return [test for test in tests if _judges_caller(_index_of(branch), test)]


def _index_of(branch: Branch) -> Index:
    return branch.context.interpreter.project.index


def _judges_caller(index: Index, test: Test) -> bool:
    frame, node = test[0], test[1].node
    if not may_depend_on_one(test):
        return False
    if (call := _as_demand(node)) is not None:
        called = [edge.target for edge in frame.edges if edge.site is not None and syntax.contains(call, edge.site)]
        is_about_the_request = any("signature" in token.lower() for token in syntax.tokens(call))
        names_a_standing = any(map(_STANDING.search, _names(syntax.callee(call))))
        return not is_about_the_request and (names_a_standing or any(map(_may_refuse, called)))
    sources = _sources(index, frame.file, node, _MOST_STEPS)
    return _decides_something(frame, node) and any(_is_a_verdict(frame, each) for each in sources)


def as_guards(tests: list[Test], branch: Branch) -> list[Guard]:
    index = _index_of(branch)
    found: dict[tuple[str, str], Guard] = {}
    for test in tests:
        frame, node = test[0], test[1].node
        name = _name_of_verdict(node, _sources(index, frame.file, node, 1)) if _judges_caller(index, test) else None
        spelled = "_".join(_telling_names(node)[:3]) or "check"
        guard = Guard(name=name or spelled, kind="check", file=frame.file.path, line=syntax.line(node))
        found.setdefault((guard.name, guard.file), guard)
    return list(found.values())


def _as_demand(node: Node) -> Node | None:
    """The call, where the test is one such as `assertOwner(user)`, which refuses by itself."""
    if node.type == "property_identifier" and node.parent is not None:
        return node.parent.parent
    is_operand = node.parent is not None and node.parent.type in ("binary_expression", "ternary_expression")
    return node if node.type == "call_expression" and not is_operand else None


def _may_refuse(frame: Frame, depth: int = _MOST_STEPS) -> bool:
    # It may throw by way of a helper.
    nearby = code.of_frames([frame, *[edge.target for edge in frame.edges]]) if frame.conditions else []
    if any(has_keyword(each.node, "throw") for each in nearby):
        return True
    if any(sink.kind in ("unknown", "reply") for sink in frame.sinks):
        return True
    return depth > 0 and any(_may_refuse(edge.target, depth - 1) for edge in frame.edges)


def _decides_something(frame: Frame, condition: Node) -> bool:
    """More than how a text reads."""
    statement = condition.parent
    if statement is None or statement.type != "if_statement" or any(map(_leaves_or_flags, slicing.below(statement))):
        return True
    work = [each.site for each in frame.sinks] + [each.site for each in frame.edges if not each.target.effect_free]
    return any(site is not None and syntax.contains(statement, site) for site in work)


def _leaves_or_flags(node: Node) -> bool:
    is_set = node.type in ("assignment_expression", "variable_declarator")
    return node.type in ("return_statement", "throw_statement") or (
        is_set and node.children[-1].type in ("true", "false")
    )


def _is_a_verdict(frame: Frame, node: Node) -> bool:
    names = _names(node)
    if any(map(_STANDING.search, names)) or any(map(JUDGES_CALLER.match, _called(node))):
        return True
    return (_compares(node) and _subject(names) is not None) or any(
        edge.target.result is not None and edge.target.result.taint & ~taint_of(edge.arguments) & CHECK
        for edge in frame.edges
        if edge.site is not None and syntax.contains(node, edge.site)
    )


def _sources(index: Index, file: SourceFile, node: Node, steps: int) -> Iterator[Node]:
    """A test, and what was assigned to the variables in it, as long as that is no new piece of data."""
    yield node
    for name in [each for each in _code(node) if each.type == "identifier"] if steps else ():
        for value in slicing.definitions(index, file, name):
            if value.end_byte <= node.start_byte and value.type not in _MAKES_OTHER_DATA:
                yield from _sources(index, file, value, steps - 1)


def _name_of_verdict(node: Node, sources: Iterator[Node]) -> str | None:
    """Such as `isAdmin`, `hasAdministrator`, `callerIsOwner` or `channelInOpenRooms`."""
    if flag := next(filter(None, map(_permission, _code(node))), None):
        return f"has{flag}"
    names = _telling_names(node)
    for name in names:
        if (JUDGES_CALLER.match(name) and not name.islower()) or (name in _called(node) and _STANDING.search(name)):
            return name
    if {"role", "roles"} & set(names):
        return "hasRole"
    if not _compares(node):
        return None
    subject = _subject(_names(node)) or _subject([name for each in sources for name in _names(each)])
    # The platform's own names for the caller say nothing of whom it is compared with.
    other = next((name for name in reversed(names) if not set(split(name)) <= {*_SUBJECTS, "id"}), "allowed")
    words = [word for word in split(other) if word not in ("id", "ids")]
    link = "Is" if any(syntax.operator(each) in _EQUALS for each in _code(node)) else "In"
    return subject and subject + link + "".join(map(str.capitalize, words))


def _permission(node: Node) -> str | None:
    """The flag in `PermissionFlagsBits.ManageGuild` or in `permissions.has('ManageGuild')`."""
    if node.type == "member_expression":
        *holders, flag = (syntax.dotted_name(node) or "").split(".")
        is_a_flag = flag[:1].isupper() and flag != "Flags" and any("Permission" in each for each in holders[-2:])
        return flag if is_a_flag else None
    asks = node.type == "call_expression" and (syntax.dotted_name(syntax.callee(node)) or "").endswith("ermissions.has")
    given = [each for each in syntax.arguments(node)[:1] if each.type == "string"] if asks else []
    return syntax.string_value(given[0]) if given else None


def _compares(node: Node) -> bool:
    return any(syntax.operator(each) in (*_EQUALS, "in") for each in _code(node)) or any(
        name in _LOOKS_UP for name in _called(node)
    )


def _subject(names: list[str]) -> str | None:
    return next((_SUBJECTS[word] for name in names for word in split(name) if word in _SUBJECTS), None)


def _called(node: Node) -> list[str]:
    return [code.method_of(each) or "" for each in _code(node) if each.type == "call_expression"]


def _names(node: Node) -> list[str]:
    return [syntax.text(each).lstrip("#") for each in _code(node) if "identifier" in each.type and not each.child_count]


def _telling_names(node: Node) -> list[str]:
    return [name for name in dict.fromkeys(_names(node)) if name not in _SAYS_NOTHING]


def _code(node: Node) -> Iterator[Node]:
    """In the order of the source, and without what stands in texts."""
    yield node
    for child in node.named_children if node.type != "template_string" else ():
        yield from _code(child)
