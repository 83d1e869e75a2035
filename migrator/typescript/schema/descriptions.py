"""Comments and default values as the notes of a schema. No credential in them is passed on."""

import json
import re
from typing import Any

from tree_sitter import Node

from migrator.text import printable, without_secrets
from migrator.typescript.schema.model import JsonSchema
from migrator.typescript.syntax import doc_comment, text

MAX_DESCRIPTION = 500

_TAG = re.compile(r"(?:^|\n)\s*@(\w+)")
_LINK = re.compile(r"\{@link\w*\s+([^}]*)\}")
_PARAMETER = re.compile(r"\s*(?:\{[^}]*\}\s*)?\[?([\w$]+)(?:=[^\]]*)?\]?\s+(?:-\s+)?(.*)", re.DOTALL)
_NOT_PROSE = re.compile(r"[-=*#─━]{3}|TODO|FIXME|eslint-|@ts-|.*[;{]$")


def description(words: str) -> JsonSchema:
    tidy = " ".join(printable(without_secrets(_LINK.sub(r"\1", words[: MAX_DESCRIPTION * 20]))).split())
    if len(tidy) > MAX_DESCRIPTION:
        tidy = tidy[: MAX_DESCRIPTION - 1].rstrip() + "…"
    return {"description": tidy} if tidy else {}


def default(name: str, value: Any, keyword: str = "default") -> JsonSchema:
    written = f"{name} = {json.dumps(value, ensure_ascii=False)}"
    return {keyword: [value] if keyword == "examples" else value} if without_secrets(written) == written else {}


def comment_notes(node: Node) -> JsonSchema:
    """From the comment above the node, or else the one that ends its line."""
    if not (comment := doc_comment(node) or _trailing_comment(node)):
        return {}
    summary, tags = _split(comment)
    named = dict(tags)
    notes = description(named.get("description", "") if not summary or _NOT_PROSE.match(summary) else summary)
    return notes | ({"deprecated": True} if "deprecated" in named else {})


def parameter_notes(parameter: Node, name: str) -> JsonSchema:
    function = parameter.parent and parameter.parent.parent
    if function is not None and function.type == "arrow_function":
        function = function.parent
    for tag, words in _split((function and doc_comment(function)) or "")[1]:
        if tag == "param" and (match := _PARAMETER.match(words)) and match[1] == name:
            return description(match[2]) | comment_notes(parameter)
    return comment_notes(parameter)


def _split(comment: str) -> tuple[str, list[tuple[str, str]]]:
    summary, *tags = _TAG.split(comment)
    return summary.strip(), list(zip(tags[::2], tags[1::2], strict=True))


def _trailing_comment(node: Node) -> str:
    after = node.next_named_sibling
    if after is None or after.type != "comment" or after.start_point.row != node.end_point.row:
        return ""
    written = text(after)
    return written.lstrip("/") if written.startswith("//") else ""
