"""Small questions about pieces of code, answered from the project's indexes."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Edge, Frame, Sink
from migrator.typescript import syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.project import Project
from migrator.typescript.queries import of_type
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration

_MOST_PIECES = 60


def of_frames(frames: Iterable[Frame]) -> list[Occurrence]:
    return list(dict.fromkeys(Occurrence(frame.file, frame.node) for frame in frames if frame.node is not None))


def with_helpers(project: Project, code: Iterable[Occurrence], owner: ClassInfo | None = None) -> list[Occurrence]:
    """The code, with the functions, constants and methods of `owner` that it names, and so on from those."""
    found = list(dict.fromkeys(code))
    for file, node in found:
        references = project.index.references(file, node)
        symbols = [project.lookup(file, name) for name in sorted(references.names)]
        named = [
            Occurrence(each.file, each.node)
            for each in symbols
            if isinstance(each, Declaration) and _holds_code(each, references.methods)
        ]
        for info in owner.lineage if owner else ():
            members = [
                each for name in sorted(filter(None, references.own_members)) for each in info.members.get(name, ())
            ]
            named += [Occurrence(info.file, each) for each in members if info.file is file]
        found += [each for each in dict.fromkeys(named) if each not in found][: _MOST_PIECES - len(found)]
    return found


def _holds_code(declaration: Declaration, called: frozenset[str | None]) -> bool:
    """A class counts where one of its static methods is called."""
    if declaration.kind != "class":
        return declaration.kind in ("function", "variable")
    members = syntax.parts(declaration.node.child_by_field_name("body"))
    return any(syntax.has_token(each, "static") and syntax.property_name(each) in called for each in members)


def find(code: Iterable[tuple[SourceFile, Node]], *types: str) -> list[Occurrence]:
    return [Occurrence(file, each) for file, node in code for each in of_type(node, *types)]


def nodes_holding(file: SourceFile, text: bytes) -> Iterator[Node]:
    """The smallest node around each place where the text stands."""
    return filter(None, (file.root.named_descendant_for_byte_range(at, at + len(text)) for at in file.offsets_of(text)))


def calls_in(frame: Frame) -> list[Edge | Sink]:
    return [*frame.edges, *frame.sinks]


def call_at(site: Node | None) -> Node | None:
    """The call that the interpreter noted by its callee's name, or as a whole."""
    if site is None or site.type in ("call_expression", "new_expression"):
        return site
    return syntax.call_named_by(site)


def method_of(call: Node) -> str | None:
    """The name of the method or function that a call calls."""
    callee = syntax.unwrapped(syntax.callee(call))
    return syntax.text(callee) if callee.type == "identifier" else syntax.member_name(callee)


def field(node: Node, name: str) -> Node:
    """A part that the grammar demands, without parentheses and casts."""
    return syntax.unwrapped(node.child_by_field_name(name) or node)


def own_nodes(node: Node) -> Iterator[Node]:
    """All below a node, but for what lies in further functions."""
    for child in node.named_children:
        yield child
        if child.type not in syntax.FUNCTIONS:
            yield from own_nodes(child)


def returned_by(function: Node) -> list[Node]:
    body = function.child_by_field_name("body")
    if body is None or body.type != "statement_block":
        return [body] if body else []
    return [value for each in own_nodes(body) if each.type == "return_statement" for value in syntax.parts(each)]
