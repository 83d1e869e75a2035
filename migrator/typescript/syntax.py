"""Reads single nodes, and hides the places where the grammar differs from the language."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from sys import intern
from typing import Any

from tree_sitter import Node

_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]+)\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_SIMPLE_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_COMMENT_MARGIN = re.compile(r"^[ \t]*(?:\*(?!\*)|//+)? ?", re.MULTILINE)
_TOOL_DIRECTIVE = re.compile(r"//+\s*(?:eslint-|@ts-|prettier-|biome-|tslint:|istanbul |#(?:end)?region|<reference)")
_DECLARATION_WRAPPERS = {"export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration"}
_NAMES = {
    "identifier",
    "property_identifier",
    "private_property_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
    "type_identifier",
    "number",
}
_WRAPPERS = {
    "parenthesized_expression",
    "non_null_expression",
    "as_expression",
    "satisfies_expression",
    "type_assertion",
    "await_expression",
}
_FEW = 2
ACCESSES = ("member_expression", "subscript_expression")
CLASSES = ("class_declaration", "abstract_class_declaration", "class")
CLOSURES = ("arrow_function", "function_expression", "generator_function")
FUNCTIONS = frozenset({*CLOSURES, "method_definition", "function_declaration", "generator_function_declaration"})
_type_of, _text_of = attrgetter("type"), attrgetter("text")


def text(node: Node) -> str:
    written = node.text or b""
    return intern(written.decode()) if written.isascii() else _decoded(written)


def texts(nodes: Iterable[Node]) -> frozenset[str]:
    return frozenset(map(_decoded, set(map(_text_of, nodes))))


@lru_cache(maxsize=1_024)
def _decoded(written: bytes) -> str:
    return unicodedata.normalize("NFC", written.decode("utf-8", "replace"))


def line(node: Node) -> int:
    return node.start_point.row + 1


def parts(node: Node | None) -> list[Node]:
    """The named children, without the comments that may stand between any two."""
    if node is None:
        return []
    # Asking for all children makes a node of every mark too, and the parent keeps them.
    count = node.named_child_count
    named: list[Any] = [*map(node.named_child, range(count))] if count <= _FEW else node.named_children
    for each in named:
        if each.is_extra:
            return [child for child in named if child.type != "comment"]
    return named


def has_token(node: Node, token: str) -> bool:
    """Whether a keyword or mark, such as `static` or `?`, stands directly in the node."""
    return token in map(_type_of, node.children)


def decorators(node: Node) -> list[Node]:
    """The decorators of a class, method, field or parameter, in the order written."""
    own = node.children_by_field_name("decorator")
    if node.type not in ("method_definition", "class_declaration", "abstract_class_declaration", "class"):
        return own
    before = []
    sibling = node.prev_named_sibling
    while sibling is not None and sibling.type in ("decorator", "comment"):
        if sibling.type == "decorator":
            before.append(sibling)
        sibling = sibling.prev_named_sibling
    return before[::-1] + own


def doc_comment(node: Node) -> str | None:
    """The `/** */` block, or the run of `//` lines, right above a declaration or member, without its marks."""
    while (parent := node.parent) is not None and parent.type in _DECLARATION_WRAPPERS:
        node = parent
    comments = _comments_above(node) or _comments_among_decorators(node)
    if not comments:
        return None
    body = comments[0][3:-2].rstrip("*") if comments[0].startswith("/**") else "\n".join(comments)
    return "\n".join(row.rstrip() for row in _COMMENT_MARGIN.sub("", body).split("\n")).strip() or None


def _comments_above(node: Node) -> list[str]:
    found: list[str] = []
    row = node.start_point.row
    above = node.prev_sibling
    while above is not None and above.type in ("comment", "decorator"):
        earlier = above.prev_sibling
        if above.type == "comment":
            written = text(above)
            trails_code = earlier is not None and earlier.end_point.row == above.start_point.row
            if above.end_point.row < row - 1 or (trails_code and above.end_point.row < row):
                break
            if written.startswith("/**") and len(written) > 4:
                return [written]
            if written.startswith("//") and not _TOOL_DIRECTIVE.match(written):
                found.append(written)
        row, above = above.start_point.row, earlier
    return found[::-1]


def _comments_among_decorators(node: Node) -> list[str]:
    for child in node.children:
        if child.type == "comment" and text(child).startswith("/**"):
            return [text(child)]
        if child.type not in ("comment", "decorator"):
            break
    return []


def string_value(node: Node) -> str:
    """The value of a string, or of a template's fragment or escape sequence."""
    written = text(node)
    if node.type in ("string", "template_string"):
        written = written[1:-1]
    if "\\" not in written:
        return written
    joined = _ESCAPE.sub(_unescape, written).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", joined)


def _unescape(match: re.Match[str]) -> str:
    if match[4] is not None:
        return _SIMPLE_ESCAPES.get(match[4], match[4])
    code = int(match[1] or match[2] or match[3], 16)
    return chr(code) if code <= 0x10FFFF else "\ufffd"


def property_name(node: Node) -> str | None:
    """The name that a key spells, or that a member or pair has. None when it is computed."""
    kind = node.type
    if kind in _NAMES:
        return text(node)
    if kind == "string":
        return string_value(node)
    if kind == "computed_property_name":
        inner = parts(node)
        if inner and (dotted_name(inner[0]) or "").startswith("Symbol."):
            return dotted_name(inner[0])
        return string_value(inner[0]) if inner and inner[0].type == "string" else None
    key = node.child_by_field_name("name") or node.child_by_field_name("key")
    return property_name(key) if key else None


def callee(call: Node) -> Node:
    """What a call or a `new` really calls. The grammar reads `await x.f<T>()` as `(await x.f)<T>()`."""
    node = call.child_by_field_name("function") or call.child_by_field_name("constructor") or call
    while True:
        kind = node.type
        if kind in ("await_expression", "unary_expression", "binary_expression"):
            node = parts(node)[-1]
        elif kind == "non_null_expression":
            node = parts(node)[0]
        else:
            return node


def unwrapped(node: Node) -> Node:
    """The expression inside any parentheses, casts, `!` and `await`."""
    while node.type in _WRAPPERS and (inner := parts(node)):
        node = inner[-1 if node.type == "type_assertion" else 0]
    return node


def wrapped(node: Node) -> tuple[Node, Node]:
    """The expression with the parentheses, casts, `!` and `await` around it, and the node that holds that."""
    parent = node.parent
    while parent is not None and parent.type in _WRAPPERS:
        node, parent = parent, parent.parent
    return node, parent or node


def receiver(access: Node) -> Node:
    """The `a` of `a.b` or `a[b]`."""
    return unwrapped(access.child_by_field_name("object") or access)


def member_name(access: Node) -> str | None:
    """The `b` of `a.b` or `a['b']`. None for any other expression."""
    if (kind := access.type) == "member_expression":
        return text(access.child_by_field_name("property") or access)
    index = access.child_by_field_name("index") if kind == "subscript_expression" else None
    return string_value(index) if index is not None and (index := unwrapped(index)).type == "string" else None


def destructuring_named_by(name: Node) -> tuple[Node, Node] | None:
    """The `b` or `b: c` of `{b: c}` whose `b` this is, and the node that holds the pattern."""
    part = name.parent if name.type == "property_identifier" else name
    pattern = part.parent if part is not None else None
    if part is None or pattern is None or pattern.type != "object_pattern" or pattern.parent is None:
        return None
    return part, pattern.parent


def access_named_by(name: Node) -> Node | None:
    """The `a.b` or `a['b']` whose `b` this is."""
    parent = name.parent
    if name.type == "string_fragment" and parent is not None:
        parent = wrapped(parent)[1]
        return parent if parent.type == "subscript_expression" else None
    is_property = name.type.endswith("property_identifier")
    return parent if is_property and parent is not None and parent.type == "member_expression" else None


def dotted_name(node: Node) -> str | None:
    """`a.b.c`, however it is laid out. None unless it is only names."""
    node = unwrapped(node)
    if (kind := node.type) not in ACCESSES:
        return text(node) if kind in ("identifier", "this", "shorthand_property_identifier") else None
    head, name = dotted_name(receiver(node)), member_name(node)
    return f"{head}.{name}" if head and name else None


def root_of(node: Node) -> Node:
    """The `a` of `a.b(c)[d]`."""
    while True:
        node = unwrapped(node)
        inner = node.child_by_field_name("function" if node.type == "call_expression" else "object")
        if inner is None:
            return node
        node = inner


def arguments(call: Node) -> list[Node]:
    written = call.child_by_field_name("arguments")
    return [written] if written is not None and written.type == "template_string" else parts(written)


def has_a_hole(array: Node) -> bool:
    """As in `[, second]`."""
    pairs = [*pairwise(kind for each in array.children if (kind := each.type) != "comment")]
    return ("[", ",") in pairs or (",", ",") in pairs


def call_of(function: Node) -> Node | None:
    """The call or the `new` in which the expression is what is called."""
    node, parent = wrapped(function)
    while (kind := parent.type) in ("unary_expression", "binary_expression") and parts(parent)[-1] == node:
        node, parent = parent, parent.parent or parent
    is_call = kind in ("call_expression", "new_expression")
    return parent if is_call and unwrapped(callee(parent)) == unwrapped(function) else None


def call_named_by(name: Node) -> Node | None:
    """The call of a function or a method, from its name: the `f` of `f()` or of `a.f()`."""
    return call_of(access_named_by(name) or name)


def parameters(function: Node) -> list[Node]:
    """Without `this`. That of `a => a` is a bare identifier."""
    if (lone := function.child_by_field_name("parameter")) is not None:
        return [lone]
    written = parts(function.child_by_field_name("parameters"))
    first = written[0].child_by_field_name("pattern") if written else None
    return written[1:] if first is not None and first.type == "this" else written


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def ancestors(root: Node, node: Node) -> list[Node]:
    """From the root down to the node's parent. Asking for `parent` would descend from the root at every step."""
    found = []
    step: Node | None = root
    while step is not None and step != node:
        found.append(step)
        step = step.child_with_descendant(node)
    return found


def tokens(node: Node) -> list[str]:
    """The code without its comments and its layout."""
    if node.child_count == 0 or node.type == "string":
        return [] if node.type == "comment" else [text(node)]
    return [token for child in node.children for token in tokens(child)]


def operator(node: Node) -> str:
    """Of a unary, binary or compound expression. Empty for any other."""
    written = node.child_by_field_name("operator")
    return written.type if written is not None else ""


def member_around(root: Node, node: Node) -> Node:
    """The innermost class member that a node lies in, else the root."""
    path = [*ancestors(root, node), node]
    return next((path[at + 1] for at in range(len(path) - 2, -1, -1) if path[at].type == "class_body"), root)


def is_declared_by(name: Node) -> bool:
    """Whether the name stands in its own declaration, import or export."""
    parent = name.parent or name
    return name in (parent.child_by_field_name("name"), parent.child_by_field_name("pattern")) or parent.type in (
        "import_clause",
        "export_statement",
    )


def is_parameter_property(parameter: Node) -> bool:
    return any(child.type in ("accessibility_modifier", "readonly") for child in parameter.children)
