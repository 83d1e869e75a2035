"""Rules whose effect depends on what a call is given."""

import re
from dataclasses import replace

from migrator.analysis.values import UNDEFINED, Value, listed, string_of, texts_of, use
from migrator.effects import places
from migrator.effects.rules import Rule, RuleEffect

_GRAPHQL_COMMENT = re.compile(r"#[^\n]*")
_MUTATION = re.compile(r"\bmutation\b\s*[\w({@\0]")
_QUERY = re.compile(r"\s*(?:query\b[^{]*)?\{\s*(?:[A-Za-z_.\0])")
_FRAGMENT = re.compile(r"\s*fragment\b[^{]*\{")
_CYPHER_NOISE = re.compile(r"//[^\n]*|'[^']*'|\"[^\"]*\"|`[^`]*`")
_CYPHER_WORD = re.compile(r"(?<![\w.$:])[A-Z]+\b|\0")
_OPENS_CYPHER = {"MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CREATE", "MERGE", "DROP"}
_NAMES_A_REMOTE_TOOL = {"server_url", "server_label", "connector_id", "mcp_servers", "mcpServers"}
_READS_A_FILE = {"r", "rs", "sr"}


def refined(rule: Rule, arguments: list[Value]) -> Rule:
    """The rule, with the effect that it has on these arguments."""
    for place, effect in rule.unread.items():
        if places.is_written(arguments, place) and places.is_unread(places.at(arguments, place)):
            rule = replace(rule, effect=effect)
    if rule.given:
        names = {name for name, _ in places.fields_within(arguments)}
        for key, effect in rule.given.items():
            if places.is_written(arguments, key) if key[0].isdigit() else key in names:
                rule = replace(rule, effect=effect)
                break
    if rule.flags is not None:
        flags = places.first_filled(arguments, (rule.flags,))
        if flags is None or set(texts_of(flags)) <= _READS_A_FILE:
            return replace(rule, effect="read")
    if rule.effect in ("graphql", "cypher"):
        texts = texts_of(places.first_filled(arguments, rule.statement) or UNDEFINED) or [""]
        return replace(rule, effect=of_graphql(texts) if rule.effect == "graphql" else _of_cypher(texts))
    if rule.effect == "llm" and gives_remote_tools(arguments):
        return replace(rule, effect="unknown")
    return rule


def of_graphql(documents: list[str]) -> RuleEffect:
    documents = [_GRAPHQL_COMMENT.sub("", each) for each in documents]
    if any(map(_MUTATION.search, documents)):
        return "send"
    return "fetch" if all(_QUERY.match(_after_fragments(each)) for each in documents) else "unknown"


def _after_fragments(document: str) -> str:
    """Fragments say nothing of the operation that follows them."""
    while found := _FRAGMENT.match(document):
        depth, end = 1, found.end()
        while depth and end < len(document):
            depth, end = depth + (document[end] == "{") - (document[end] == "}"), end + 1
        document = document[end:]
    return document


def _of_cypher(queries: list[str]) -> RuleEffect:
    words = [_CYPHER_WORD.findall(_CYPHER_NOISE.sub(" ", each).upper()) for each in queries]
    found = {word for each in words for word in each}
    if "CALL" in found or not all(each[:1] and each[0] in _OPENS_CYPHER for each in words):
        return "unknown"
    return (
        "delete" if found & {"DELETE", "DROP"} else "write" if found & {"CREATE", "MERGE", "SET", "REMOVE"} else "read"
    )


def gives_remote_tools(arguments: list[Value]) -> bool:
    """The provider calls such a tool itself, so none of the bot's code shows what it does."""
    for name, value in places.fields_within(arguments):
        if name in _NAMES_A_REMOTE_TOOL and value is not UNDEFINED:
            return True
        for tool in listed(value) if name == "tools" else ():
            use(kind := places.field(tool, "type"))
            if (string_of(kind) or "").startswith("mcp"):
                return True
    return False
