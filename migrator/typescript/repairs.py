"""Rewrites valid TypeScript that the grammar gets wrong, into text of the same length that it gets right.

Only the parser sees a rewrite. Nodes read their text from the original, so a name that was disguised is not lost.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

Edit = tuple[int, bytes]
"""An offset, and the bytes to put there."""

_REACH = 4_000
_NOT_CODE = {"string_fragment", "comment", "regex_pattern", "jsx_text"}
_OPERATIONS = {"binary_expression", "unary_expression"}
_NAME = rb"[\w$\x80-\xff]"
_TYPE_WORDS = rb"any|boolean|never|number|object|string|symbol|unknown"
_TYPE_OPERATORS = rb"infer|keyof|readonly|unique"
# The words that the grammar has a token for, and that are valid as names.
_CONTEXTUAL_KEYWORDS = (
    rb"%s|%s|abstract|accessor|as|assert|asserts|async|declare|from|get|global|is|module|namespace|of|override|require"
    rb"|satisfies|set|type|using" % (_TYPE_WORDS, _TYPE_OPERATORS)
)
_STRING = rb"""(?:"[^"\n]*"|'[^'\n]*')"""
_BRACKET = re.compile(rb"//.*|/\*[\s\S]*?\*/|%s|=>|[<>()\[\]{};]|&&|\|\|" % _STRING)
_LINE = re.compile(rb"[^\n]")

# Each of these starts with a literal, which lets the search skip ahead.
_NON_NULL = re.compile(rb"!(?<=[\w$)\]\x80-\xff]!)(?!=)")
_CLOSING_ANGLE = re.compile(rb">(?<!=>)\s*[(`]")
_USING = re.compile(rb"using(?<!%s.....)[ \t]+%s+\s*(?:[=:]|of\b)" % (_NAME, _NAME))
_MAPPED_KEY = re.compile(rb"\[\s*(%s)\s+in\b" % _CONTEXTUAL_KEYWORDS)
_AWAIT_BEFORE = re.compile(rb"await\s+\Z")
_DECORATOR_CALL = re.compile(rb"@[\w$.]+\(")
_AMPERSAND = re.compile(rb"&(?<!&&)(?!&)")
_NEXT_CALL = re.compile(rb"(?:\s*\.[\w$]+)*\(")

_KEYWORD_AND_NEXT = re.compile(
    rb"(?<![\w$\x80-\xff\\#])(?<![^.]\.)(?:unique\s+symbol\b|(%s)(?!%s)(?=([ \t]*(?:%s+|[\s\S]|\Z))))"
    % (_CONTEXTUAL_KEYWORDS, _NAME, _NAME)
)
_TYPE_WORD = re.compile(_TYPE_WORDS)
_TYPE_OPERATOR = re.compile(_TYPE_OPERATORS)
_FOLLOWS_ONLY_NAMES = re.compile(rb"[ \t]*[.,;:?!=)\]}>+%^]?")
_FOLLOWS_NAMES_TOO = re.compile(rb"[ \t]*(?:[\n(\[{<`*/&|-]|as|extends|from|in|instanceof|is|of|satisfies)")


def _blank(written: bytes) -> bytes:
    return _LINE.sub(b" ", written)


def _as_name(written: bytes) -> bytes:
    return b"_" * len(written)


# What to do with the first group of each pattern, in a file that has errors.
_REJECTED_SYNTAX: list[tuple[bytes, Callable[[bytes], bytes]]] = [
    (rb"\bexport\s+(type)\s*\*", _blank),
    (rb"\bimport\s+(defer)\s*\*", _blank),
    (rb"\bfrom\s*%s[ \t]*((?:with|assert)\s*\{[^{}]{0,200}\})" % _STRING, _blank),
    (rb"[<,]\s*(in\s+out|in|out)\s+%s+\s*(?:(?=[,>=])|extends\b)" % _NAME, _blank),
    (rb"\b(?:static|override|abstract|readonly)[ \t]+(accessor)[ \t]+[#\w$]", _blank),
    (rb"\babstract[ \t]+(override)[ \t]+[\w$]", _blank),
    (rb"\b(import\(%s\))\.[A-Z]" % _STRING, _as_name),
    (rb"(?m)^[ \t]*(in|instanceof)(?:[_$\d]|[ \t]*\??:)", _as_name),
    (rb"(\0)", _blank),
]


def misparses(source: bytes, root: Node, check_deadline: Callable[[], None]) -> Iterator[Edit]:
    """Edits for what parses into the wrong tree, mostly without an error."""
    for match in _NON_NULL.finditer(source):
        # `a && b!.c()` is read as `(a && b)!.c()`.
        check_deadline()
        owner = _owner(root, match.start())
        if owner and owner.type == "non_null_expression" and _is_operation(owner.child(0)):
            yield match.start(), b" "
    for match in _CLOSING_ANGLE.finditer(source):
        check_deadline()
        yield from _type_arguments(source, root, match.start(), is_tag=match[0].endswith(b"`"))
    for match in _MAPPED_KEY.finditer(source):
        # `{ [type in K]: T }` is read as a property with a computed name.
        check_deadline()
        if (owner := _owner(root, match.start())) and owner.type == "computed_property_name":
            yield match.start(1), _as_name(match[1])
    for match in _USING.finditer(source):
        # `using r = f()` is read as an assignment.
        check_deadline()
        if _owner(root, match.start()):
            yield match.start(), b"const"
            if before := _AWAIT_BEFORE.search(source, max(0, match.start() - 20), match.start()):
                yield before.start(), _blank(before[0])


def rejected_syntax(source: bytes, root: Node, check_deadline: Callable[[], None]) -> Iterator[Edit]:
    """Edits for what the grammar refuses. They are made in strings and comments too, where they change no node."""
    for pattern, rewrite in _REJECTED_SYNTAX:
        for match in re.finditer(pattern, source):
            yield match.start(1), rewrite(match[1])
    for match in _AMPERSAND.finditer(source):
        # `<b>Drag & drop</b>` and `<a href="?a=1&b=2">`
        check_deadline()
        if (owner := _owner(root, match.start())) and owner.is_error:
            yield match.start(), b"+"
    for match in _DECORATOR_CALL.finditer(source):
        # Of `@a().b()` and `@a()()`, the first call is kept.
        check_deadline()
        start = end = _after_call(source, match.end())
        while end and (call := _NEXT_CALL.match(source, end)):
            end = _after_call(source, call.end())
        if start and end and end > start:
            yield start, _blank(source[start:end])


def keywords_as_names(source: bytes) -> tuple[list[Edit], list[list[Edit]]]:
    """Edits for names that are spelled like a keyword: the safe ones, and groups that only a parse can judge.

    A group is one word before one token, such as every `override[`. Safe edits include types, for `keywords_in_types`
    to take back.
    """
    safe: list[Edit] = []
    doubtful: dict[tuple[bytes, bytes], list[Edit]] = {}
    for match in _KEYWORD_AND_NEXT.finditer(source):
        word, following = match.groups()
        if word is None:
            continue
        edit = match.start(), _as_name(word)
        if _TYPE_WORD.fullmatch(word) or _FOLLOWS_ONLY_NAMES.fullmatch(following):
            safe.append(edit)
        elif _FOLLOWS_NAMES_TOO.fullmatch(following):
            doubtful.setdefault((word, following), []).append(edit)
    return safe, list(doubtful.values())


def keywords_in_types(source: bytes, root: Node, disguises: Iterable[Edit]) -> Iterator[Edit]:
    """Edits that take back a disguise which made a keyword, such as `string` or `keyof`, into the name of a type."""
    for start, disguise in disguises:
        end = start + len(disguise)
        word = source[start:end]
        is_operator = _TYPE_OPERATOR.fullmatch(word)
        token = root.descendant_for_byte_range(start, end) if is_operator or _TYPE_WORD.fullmatch(word) else None
        if token is None or (owner := token.parent) is None:
            continue
        if token.type == "type_identifier":
            if owner.type != "mapped_type_clause" or token != owner.child_by_field_name("name"):
                yield start, word
        elif is_operator and owner.type == "nested_type_identifier":
            yield start, word


def _owner(root: Node, offset: int) -> Node | None:
    """The node that holds the token at the offset, unless that is in a string or a comment."""
    token = root.descendant_for_byte_range(offset, offset + 1)
    return None if token is None or token.type in _NOT_CODE else token.parent


def _is_operation(node: Node | None) -> bool:
    while node is not None and node.type == "await_expression":
        node = node.child(node.child_count - 1)
    return node is not None and node.type in _OPERATIONS


def _type_arguments(source: bytes, root: Node, closing: int, *, is_tag: bool) -> Iterator[Edit]:
    owner = _owner(root, closing)
    if owner is None or owner.type.startswith("jsx_") or owner.type == "type_parameters":
        return
    if owner.type == "type_arguments":
        written, call = source[owner.start_byte : owner.end_byte], owner.parent
        if any(mark[0] in (b"&&", b"||") for mark in _BRACKET.finditer(written)):
            # `i < a.length && j > (k)` is read as a call of `i`.
            yield owner.start_byte, b"^"
        elif is_tag or (call and call.type == "call_expression" and _is_operation(call.child(0))):
            # `!f<T>()` is read as `(!f)<T>()`. After a plain `await` that is so common that `callee` undoes it.
            yield owner.start_byte, _blank(written)
    elif (opening := _opening_angle(source, closing)) is not None:
        # ``f<T>`..` `` and `f<typeof import("a")>()` are read as two comparisons.
        written = source[opening : closing + 1]
        if is_tag or b"import(" in written:
            yield opening, _blank(written)


def _opening_angle(source: bytes, closing: int) -> int | None:
    """Where the type arguments start that end at the offset, if that is what they are."""
    floor = max(0, closing - _REACH)
    opening = closing
    while (opening := source.rfind(b"<", floor, opening)) > 0:
        if _encloses_type(source, opening, closing):
            return opening if re.fullmatch(_NAME, source[opening - 1 : opening]) else None
    return None


def _encloses_type(source: bytes, opening: int, closing: int) -> bool:
    depth = 0
    for mark in _BRACKET.finditer(source, opening + 1, closing):
        depth += (mark[0] in (b"<", b"(", b"[", b"{")) - (mark[0] in (b">", b")", b"]", b"}"))
        if depth < 0 or mark[0] in (b"&&", b"||") or (depth == 0 and mark[0] == b";"):
            return False
    return depth == 0


def _after_call(source: bytes, inside: int) -> int | None:
    depth = 1
    for mark in _BRACKET.finditer(source, inside, inside + _REACH):
        depth += (mark[0] == b"(") - (mark[0] == b")")
        if depth == 0:
            return mark.end()
    return None
