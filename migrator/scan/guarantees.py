"""What is sure of a value where it is used, because the code on its way there turns everything else away.

`if (!ref) throw ...` in a parser makes `intent.ref` a text that is not empty, wherever that parser's result goes.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import Const, Items, Regex, string_of
from migrator.plan.model import JsonSchema
from migrator.scan import code
from migrator.typescript import slicing, syntax
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration

Path = tuple[str, ...]

_MOST_STEPS = 12
_LEAVES = ("return_statement", "throw_statement", "continue_statement", "break_statement")
_KEEPS_A_BOUND = ("trim", "toLowerCase", "toUpperCase")
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "===": "!==", "==": "!==", "!==": "===", "!=": "==="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_BOUNDS = {">=": "minimum", ">": "exclusiveMinimum", "<=": "maximum", "<": "exclusiveMaximum"}
_APPLIES_TO = {
    "string": ("minLength", "maxLength", "pattern", "enum"),
    "number": ("type", *_BOUNDS.values()),
    "integer": tuple(_BOUNDS.values()),
}


def narrowed(schema: JsonSchema, sure: JsonSchema) -> JsonSchema:
    """The schema with what applies to its type. What it says itself stands."""
    kind = schema.get("type")
    keywords = _APPLIES_TO.get(kind, ()) if isinstance(kind, str) and not schema.keys() & {"enum", "format"} else ()
    return schema | {key: sure[key] for key in keywords if key in sure and (key == "type" or key not in schema)}


def in_common(found: list[JsonSchema | None]) -> JsonSchema | None:
    """What holds on every way that gives a value at all."""
    present = [each for each in found if each is not None]
    if not present:
        return None
    return {key: value for key, value in present[0].items() if all(each.get(key) == value for each in present)}


class Guarantees:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._project = interpreter.project

    def of(self, file: SourceFile, node: Node, path: Path = (), steps: int = _MOST_STEPS) -> JsonSchema | None:
        """Of the expression's member at `path`. None where it has no such member."""
        node = syntax.unwrapped(node)
        if not steps:
            return {}
        if node.type == "member_expression":
            return self.of(file, syntax.receiver(node), (syntax.member_name(node) or "", *path), steps - 1)
        if node.type in ("identifier", "shorthand_property_identifier"):
            tested = self.tested(file, node, ".".join((syntax.text(node), *path)))
            earlier = self._of_variable(file, node, path, steps - 1)
            return (earlier or {}) | tested if tested else earlier
        if node.type == "object" and path:
            for member in reversed(syntax.parts(node)):
                if member.type == "spread_element":
                    return {}
                if syntax.property_name(member) == path[0]:
                    return self.of(file, member.child_by_field_name("value") or member, path[1:], steps - 1)
            return None
        if node.type == "call_expression" and (function := self._called(file, node)):
            return in_common([self.of(function[0], each, path, steps - 1) for each in code.returned_by(function[1])])
        return None if node.type in ("null", "undefined") else {}

    def tested(self, file: SourceFile, use: Node, name: str) -> JsonSchema:
        """What the tests that lead to `use` say of the variable or member with this dotted name."""
        sure: JsonSchema = {}
        for condition, holds in _conditions_before(file, use):
            sure |= self._implied(file, condition, name, holds=holds)
        return sure

    def origin(self, file: SourceFile, node: Node) -> Iterator[Node]:
        """An expression, and what the variable that it is was set to, and so on."""
        for _ in range(_MOST_STEPS):
            yield (node := syntax.unwrapped(node))
            binding = self._project.index.bindings.of(file, node) if node.type.endswith("identifier") else None
            value = binding.declaration.child_by_field_name("value") if binding else None
            if binding is None or value is None or code.field(binding.declaration, "name").type != "identifier":
                return
            node = value

    def _of_variable(self, file: SourceFile, name: Node, path: Path, steps: int) -> JsonSchema | None:
        binding = self._project.index.bindings.of(file, name)
        declarator = binding.declaration if binding else None
        value = declarator.child_by_field_name("value") if declarator else None
        if declarator is None or value is None or not syntax.has_token(declarator.parent or declarator, "const"):
            return {}
        pattern = code.field(declarator, "name")
        if pattern.type == "identifier":
            found = self.of(file, value, path, steps)
            # A member that the object is made without may be assigned later.
            return (
                {}
                if found is None and syntax.unwrapped(value).type == "object" and self._is_set(file, name, path)
                else found
            )
        is_plain = any(syntax.text(each) == syntax.text(name) for each in syntax.parts(pattern))
        return (
            self.of(file, value, (syntax.text(name), *path), steps)
            if is_plain and pattern.type == "object_pattern"
            else {}
        )

    def _is_set(self, file: SourceFile, name: Node, path: Path) -> bool:
        function = slicing.function_around(file, name) or file.root
        targets = [
            code.field(each, "left") for each in code.own_nodes(function) if each.type == "assignment_expression"
        ]
        return ".".join((syntax.text(name), *path)) in map(syntax.dotted_name, targets)

    def _called(self, file: SourceFile, call: Node) -> tuple[SourceFile, Node] | None:
        name = syntax.dotted_name(syntax.callee(call)) or ""
        if name.startswith("this."):
            body = next((each for each in syntax.ancestors(file.root, call) if each.type == "class_body"), None)
            methods = [each for each in syntax.parts(body) if each.type == "method_definition"]
            return next(((file, each) for each in methods if f"this.{syntax.property_name(each)}" == name), None)
        if not isinstance(symbol := self._project.lookup(file, name), Declaration):
            return None
        function = syntax.unwrapped(symbol.node.child_by_field_name("value") or symbol.node)
        return (symbol.file, function) if function.type in syntax.FUNCTIONS else None

    def _implied(self, file: SourceFile, test: Node, name: str, *, holds: bool) -> JsonSchema:
        test = syntax.unwrapped(test)
        operator = syntax.operator(test)
        if operator == "!":
            return self._implied(file, code.field(test, "argument"), name, holds=not holds)
        if operator == ("&&" if holds else "||"):
            left, right = (self._implied(file, code.field(test, side), name, holds=holds) for side in ("left", "right"))
            return left | right
        if operator in _NEGATED:
            left_side, right_side = code.field(test, "left"), code.field(test, "right")
            operator = {"==": "===", "!=": "!=="}.get(operator, operator) if holds else _NEGATED[operator]
            mirrored = _MIRRORED.get(operator, operator)
            return self._compared(file, left_side, operator, right_side, name) or self._compared(
                file, right_side, mirrored, left_side, name
            )
        if not holds:
            return {}
        if _subject(test) in (name, f"{name}.length"):
            return {"minLength": 1}
        if test.type == "call_expression" and code.method_of(test) == "startsWith":
            begins = _subject(syntax.receiver(syntax.callee(test))) == name
            return _beginning(syntax.arguments(test)[0]) if begins and syntax.arguments(test) else {}
        if test.type != "call_expression" or [*map(_subject, syntax.arguments(test))] != [name]:
            return {}
        if code.method_of(test) in ("isInteger", "isSafeInteger"):
            return {"type": "integer"}
        receiver = syntax.receiver(syntax.callee(test))
        if code.method_of(test) in ("includes", "has"):
            return self._among(file, receiver)
        return self._matched(file, receiver) if code.method_of(test) == "test" else {}

    def _among(self, file: SourceFile, written: Node) -> JsonSchema:
        value = self._interpreter.evaluate(file, written) if self._is_constant(file, written) else None
        words = [string_of(each) for each in value.items] if isinstance(value, Items) and value.exact else []
        return {"enum": words} if words and None not in words else {}

    def _compared(self, file: SourceFile, subject: Node, operator: str, other: Node, name: str) -> JsonSchema:
        if operator == "===" and syntax.tokens(subject) in (
            [name, "[", "0", "]"],
            [name, ".", "charAt", "(", "0", ")"],
        ):
            return _beginning(other)
        if _subject(subject) not in (name, f"{name}.length") or not self._is_constant(file, other):
            return {}
        value = self._interpreter.evaluate(file, other)
        bound = value.value if isinstance(value, Const) else None
        if operator == "!==":
            return {"minLength": 1} if bound == ("" if _subject(subject) == name else 0) else {}
        if not isinstance(bound, float) or operator not in _BOUNDS:
            return {}
        if _subject(subject) == name:
            return {_BOUNDS[operator]: int(bound) if bound.is_integer() else bound}
        return {
            "minLength" if ">" in operator else "maxLength": max(0, int(bound) + {">": 1, "<": -1}.get(operator, 0))
        }

    def _matched(self, file: SourceFile, written: Node) -> JsonSchema:
        symbol = self._project.lookup(file, syntax.text(written)) if self._is_constant(file, written) else None
        literal = code.field(symbol.node, "value") if isinstance(symbol, Declaration) else written
        if literal.type != "regex" or literal.child_by_field_name("flags") is not None:
            return {}
        value = self._interpreter.evaluate(file, written)
        return {"pattern": value.source} if isinstance(value, Regex) and is_portable(value.source) else {}

    def _is_constant(self, file: SourceFile, node: Node) -> bool:
        root = syntax.root_of(node)
        is_top_level = self._project.index.is_top_level(file, root)
        return node.type != "call_expression" and (
            is_top_level or root.type in ("number", "string", "array", "unary_expression")
        )


def is_portable(pattern: str) -> bool:
    """Whether Python, in which the server checks it, reads a JavaScript pattern too."""
    try:
        re.compile(pattern)
    except (re.error, OverflowError):
        return False
    return True


def _beginning(written: Node) -> JsonSchema:
    text = syntax.string_value(written) if written.type == "string" else ""
    return {"pattern": "^" + re.sub(r"[.*+?^${}()|[\]\\]", r"\\\g<0>", text)} if text else {}


def _subject(node: Node) -> str | None:
    """The dotted name that an expression is about, through `trim()` and its like."""
    node = syntax.unwrapped(node)
    if node.type == "call_expression" and code.method_of(node) in _KEEPS_A_BOUND:
        return _subject(syntax.receiver(syntax.callee(node)))
    if node.type in syntax.ACCESSES:
        index = node.child_by_field_name("index")
        inner, name = _subject(syntax.receiver(node)), syntax.member_name(node) or (index and syntax.text(index))
        return f"{inner}.{name}" if inner and name else None
    return syntax.dotted_name(node)


def _conditions_before(file: SourceFile, use: Node) -> Iterator[tuple[Node, bool]]:
    """Each test that is decided by the time `use` is reached, and how it came out."""
    for around in syntax.ancestors(file.root, use):
        if around.type in ("statement_block", "switch_case", "switch_default"):
            for statement in syntax.parts(around):
                is_earlier = statement.type == "if_statement" and statement.end_byte <= use.start_byte
                if is_earlier and _leaves(code.field(statement, "consequence")):
                    yield code.field(statement, "condition"), False
        elif around.type == "if_statement" and not syntax.contains(around.named_children[0], use):
            yield code.field(around, "condition"), syntax.contains(code.field(around, "consequence"), use)


def _leaves(statement: Node) -> bool:
    last = syntax.parts(statement)[-1:] if statement.type == "statement_block" else [statement]
    return any(each.type in _LEAVES for each in last)
