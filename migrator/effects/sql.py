"""What SQL text does. sqlglot is imported on first use: it takes longer to load than a small bot takes to scan."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from migrator.analysis.values import HOLE
from migrator.effects import updates
from migrator.plan.model import EffectKind

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.tokenizer_core import Token

WEAKEST_FIRST = ("read", "write", "delete", "unknown")
_DIALECTS = ("postgres", "mysql", "sqlite", "tsql")
_UNREAD = "__unread__"  # stands for a part of the text that is made at run time
_HOLES = re.compile(f"{HOLE}([^{HOLE}]*){HOLE}")
_DRIVER_PLACEHOLDER = re.compile(r":\.\.\.\w+|\?\?|\$\{\w+\}|\$[(<\[/]\w+[)>\]/]|\$\d+(?::\w+)?")
_KIND_OF_VERB: dict[str, EffectKind | None] = {
    **dict.fromkeys(("SELECT", "WITH", "VALUES", "TABLE", "SHOW", "DESCRIBE", "DESC"), "read"),
    **dict.fromkeys(("INSERT", "UPDATE", "REPLACE", "MERGE", "UPSERT", "CREATE", "ALTER", "RENAME", "COPY"), "write"),
    **dict.fromkeys(("GRANT", "REVOKE", "REFRESH", "VACUUM", "REINDEX", "ANALYZE", "OPTIMIZE", "LOAD"), "write"),
    **dict.fromkeys(("DELETE", "DROP", "TRUNCATE"), "delete"),
    **dict.fromkeys(("CALL", "DO", "EXEC", "EXECUTE", "DECLARE", "NOTIFY", "KILL", "FLUSH", "COMMENT"), "unknown"),
    **dict.fromkeys(("BEGIN", "START", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "END", "SET"), None),
    **dict.fromkeys(("PRAGMA", "EXPLAIN", "LOCK", "LISTEN", "CLUSTER", "DISCARD", "CHECKPOINT", "REASSIGN"), "unknown"),
}
_CHANGING_WORDS: dict[str, EffectKind] = {"DELETE": "delete", "UPDATE": "write", "INTO": "write", "DROP": "delete"}
_WANTS_AN_OPERAND = {
    *[
        "SELECT",
        "DISTINCT",
        "FROM",
        "JOIN",
        "ON",
        "USING",
        "WHERE",
        "HAVING",
        "AND",
        "OR",
        "NOT",
        "IN",
        "IS",
        "LIKE",
        "ILIKE",
        "BETWEEN",
        "CASE",
        "WHEN",
        "THEN",
        "ELSE",
    ],
    *("AS", "INTO", "UPDATE", "SET", "TABLE", "VALUES", "RETURNING", "LIMIT", "OFFSET", "INTERVAL", "ZONE", "TOP"),
    *("ORDER BY", "GROUP BY", "PARTITION BY"),
}
_NAMES_A_TABLE = {"INTO", "TABLE", "AS", "WITH", "RECURSIVE", "REFERENCES", "INDEX", "EXISTS"}
_BEYOND_THE_SESSION = {"GLOBAL", "PASSWORD", "PERSIST", "PERSIST_ONLY", "DEFAULT"}
_READING_PRAGMA = re.compile(r"\w+_(?:x?info|list|check|count)|\w*version|page_size", re.IGNORECASE)
_ACTING_PRAGMAS = {"OPTIMIZE", "WAL_CHECKPOINT", "INCREMENTAL_VACUUM"}
_BEGINS_A_TRANSACTION = {"TRANSACTION", "TRAN", "WORK", "ISOLATION", "READ", "IMMEDIATE", "DEFERRED", "EXCLUSIVE"}
_SEQUENCES = {"nextval", "setval"}
# Built-in functions that sqlglot has no node for, or that look like a call and are syntax.
_PURE_FUNCTIONS = re.compile(
    r"now|age|version|cur(?:date|time|rval|rent_\w+)|(?:clock|statement|transaction|unix|utc|local)_?timestamp|utc_\w+"
    r"|date|time|datetime|strftime|julianday|unixepoch|from_(?:unixtime|days)|to_(?:ts\w+|jsonb?|days|regclass|hex)"
    r"|make_(?:date|time\w*|interval)|justify_\w+|timezone|isfinite|sec_to_time|time_(?:to_sec|format|bucket)|timediff"
    r"|(?:add|sub)(?:date|time)|weekday|yearweek|sysdate|get(?:utc)?date|date(?:name|part)|convert_tz|isnull|field"
    r"|jsonb?_(?:agg|array\w*|build_\w+|each\w*|extract\w*|object\w*|path_\w+|set|insert|typeof|pretty|strip_nulls"
    r"|contains\w*|length|keys|unquote|valid|search|value|tree|group_\w+|to_record\w*|populate_record\w*)|row_to_json"
    r"|array_(?:to_\w+|positions?|upper|lower|ndims|dims|replace|fill)|cardinality|generate_subscripts|num_(?:non)?nulls"
    r"|regexp_\w+|(?:plain|phrase|websearch_)to_tsquery|ts_(?:rank\w*|headline)|setweight|(?:word_)?similarity|unaccent"
    r"|btrim|strpos|quote(?:_ident|_literal|_nullable)?|printf|octet_length|char_length|sha\d*|digest|crypt|gen_salt"
    r"|gen_random_\w+|uuid_generate_v\d|newid|randomblob|total|every|mode|mod|div|gcd|trunc|typeof|bm25|snippet"
    r"|(?:last_insert_(?:row)?id|lastval|changes|row_count|found_rows|database|inet_\w+|pragma_\w+|\w+range)"
    r"|pg_(?:\w*size\w*|typeof|is_in_recovery|backend_pid|postmaster_start_time|get_\w+|(?:try_)?advisory_xact_lock)"
    r"|st_[a-z]+|ll_to_earth|earth_(?:distance|box)|point|(?:cosine|l[12])_distance|inner_product|vector_\w+"
    r"|match|against|conflict|any|some|all|row|array|over|filter|within|group|rollup|cube|varchar|numeric|decimal|vector",
    re.IGNORECASE,
)
_AMBIGUOUS_FUNCTIONS = {"APPLY", "TRANSFORM"}  # built in somewhere, but likelier to be the app's own


class Finding(NamedTuple):
    kind: EffectKind
    table: str | None = None
    function: str | None = None  # what makes it unknown
    overwrites: bool = False


def findings(text: str) -> tuple[Finding, ...]:
    """What the statements do: nothing for transaction control alone."""
    return _read(text, is_fragment=False)


def fragment_findings(text: str) -> tuple[Finding, ...]:
    """What a part of a query, such as `count(*)`, adds to it. A whole statement is read as one."""
    first = next(iter(text.split(maxsplit=1)), "").upper()
    if first not in _KIND_OF_VERB and not any(mark in text for mark in ("(", ";", "--", "/*")):
        return ()
    return _read(text, is_fragment=True)


@cache
def _read(text: str, *, is_fragment: bool) -> tuple[Finding, ...]:
    from sqlglot import Dialect, errors

    logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that it has no grammar for
    text = _DRIVER_PLACEHOLDER.sub(" 0 ", _HOLES.sub(lambda hole: _UNREAD if hole[1] else f" {_UNREAD} ", text))
    best: tuple[Finding, ...] = (Finding("unknown"),)
    for dialect in reversed(_DIALECTS) if "[" in text and "`" not in text else _DIALECTS[("`" in text) :]:
        try:
            statements = list(_statements(Dialect.get_or_raise(dialect).tokenize(text)))
        except errors.TokenError:
            continue
        found = [each for tokens in statements for each in _of_statement(tokens, text, dialect, is_fragment)]
        best = tuple(dict.fromkeys(found))
        break
    changes = tuple(each for each in best if each.kind != "read")
    return changes or best[:1]


def _statements(tokens: list[Token]) -> Iterator[list[Token]]:
    statement: list[Token] = []
    for token in tokens:
        if _word(token) != ";":
            statement.append(token)
        elif statement:
            yield statement
            statement = []
    if statement:
        yield statement


def _word(token: Token) -> str:
    """A keyword, a mark or a bare name. A string or a quoted name is none."""
    kind = token.token_type.name
    return "" if kind == "IDENTIFIER" or kind.endswith("STRING") else token.text.upper()


def _of_statement(tokens: list[Token], text: str, dialect: str, is_fragment: bool) -> Iterator[Finding]:
    words = [_word(token) for token in tokens]
    verb = next((word.split(" ")[0] for word in words if word != "("), "")
    is_a_function = verb in ("REPLACE", "INSERT", "TRUNCATE", "VALUES") and words[1:2] == ["("]
    kind = _KIND_OF_VERB.get(verb, "unknown")
    if is_fragment and (verb not in _KIND_OF_VERB or is_a_function or len(tokens) == 1 or words[1] == "."):
        yield from _by_words(tokens) if len(tokens) > 1 else ()
    elif verb in ("EXPLAIN", "REPLACE") and len(tokens) == 2:
        # The tokenizer leaves the rest of these as one string.
        rest = tokens[1].text
        inner = re.search(r"\b(?:select|with|insert|update|delete|merge|create|execute)\b", rest, re.IGNORECASE)
        whole = f"INSERT {rest}" if verb == "REPLACE" else rest[inner.start() :] if inner else _UNREAD
        yield from findings(whole)
    elif verb == "EXPLAIN":
        start = next((at for at, word in enumerate(words) if at and _KIND_OF_VERB.get(word) and word != "ANALYZE"), 0)
        yield from _of_statement(tokens[start:], text, dialect, False) if start else [Finding("unknown")]
    elif verb == "PRAGMA":
        is_read = (len(words) == 2 and words[1] not in _ACTING_PRAGMAS) or (
            len(words) > 2 and words[2] == "(" and _READING_PRAGMA.fullmatch(words[1])
        )
        yield Finding("read" if is_read else "unknown")
    elif verb == "BEGIN" and len(words) > 1 and words[1] not in _BEGINS_A_TRANSACTION:
        yield from _of_statement(tokens[1:], text, dialect, is_fragment=False)
    elif kind is None:
        if verb == "SET" and not _BEYOND_THE_SESSION.isdisjoint(words[1:4]):
            yield Finding("unknown")
        yield from _by_words(tokens)
    elif kind == "unknown" or (verb == "WITH" and _hides_a_statement(words)):
        yield Finding("unknown")
    elif verb in ("SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE") and (tree := _parsed(tokens, text, dialect)):
        yield from _by_tree(tree)
    else:
        # sqlglot's grammar has gaps, and a text that is put together in branches may be no statement at all.
        yield Finding(kind, _table_in(tokens))
        yield from _by_words(tokens[1:], has_functions=verb not in ("CREATE", "ALTER", "COPY", "GRANT"))


def _hides_a_statement(words: list[str]) -> bool:
    """Whether an unread part stands where a WITH has one of its statements."""
    depth = 0
    for before, word in zip(["", *words], words, strict=False):
        if word == _UNREAD.upper() and (depth == 0 or (depth == 1 and before == "(")):
            return True
        if depth == 0 and word in ("SELECT", "INSERT", "UPDATE", "DELETE", "MERGE"):
            return False
        depth += (word == "(") - (word == ")")
    return True


def _parsed(tokens: list[Token], text: str, dialect: str) -> exp.Expr | None:
    """An unread part is an operand where one is due. Anywhere else it is a clause, and is left out."""
    from sqlglot import Dialect, errors, exp

    kept: list[Token] = []
    for token in tokens:
        before = _word(kept[-1]) if kept else ""
        is_due = before in _WANTS_AN_OPERAND or (before not in ("", ")", "?", "]") and not before[-1].isalnum())
        if token.text != _UNREAD or (is_due and before != _UNREAD.upper()):
            kept.append(token)
    try:
        tree = Dialect.get_or_raise(dialect).parser().parse(kept, text)[0]
    except (errors.SqlglotError, RecursionError):
        return None
    return None if isinstance(tree, exp.Command) else tree


def _by_tree(tree: exp.Expr) -> Iterator[Finding]:
    from sqlglot import exp

    def table(node: exp.Expr) -> str | None:
        found = node.find(exp.Table)
        return found.name if found and found.name and _UNREAD not in found.name else None

    yield Finding("read", table(tree))
    for node in tree.walk():
        if isinstance(node, exp.Delete) or (isinstance(node, exp.When) and node.text("then").upper() == "DELETE"):
            yield Finding("delete", table(node))
        elif isinstance(node, exp.Update | exp.OnConflict):
            pairs = [(each.this.name, each.expression) for each in node.expressions if isinstance(each, exp.EQ)]
            deletes = any(updates.marks_a_delete(column) and _is_set(value) for column, value in pairs)
            overwrites = any(_overwrites(column, value) for column, value in pairs)
            name = table(node if isinstance(node, exp.Update) else node.parent or node)
            yield Finding("delete" if deletes else "write", name, overwrites=overwrites)
        elif isinstance(node, exp.Insert | exp.Merge | exp.Into):
            yield Finding("write", table(node.this if isinstance(node, exp.Insert) else node))
        elif isinstance(node, exp.NextValueFor) or (isinstance(node, exp.Column) and node.name.lower() == "nextval"):
            yield Finding("write")
        elif isinstance(node, exp.Anonymous | exp.Apply | exp.Transform):
            name = node.name if isinstance(node, exp.Anonymous) else node.key
            # The dialect is a guess, so another one's built-in counts too, unless a schema qualifies it.
            yield from _of_function(name) if isinstance(node.parent, exp.Dot) or not _is_built_in(name) else ()


def _is_set(value: exp.Expr) -> bool:
    return value.sql().upper() not in ("NULL", "FALSE", "0")


def _overwrites(column: str, value: exp.Expr) -> bool:
    from sqlglot import exp

    is_derived = any(each.name == column and each.table.lower() != "excluded" for each in value.find_all(exp.Column))
    return not updates.is_status(column) and not isinstance(value, exp.Boolean) and not is_derived


def _by_words(tokens: list[Token], *, has_functions: bool = True) -> Iterator[Finding]:
    words = ["", *map(_word, tokens), ""]
    for at, token in enumerate(tokens):
        before, word, after = words[at : at + 3]
        if word in _CHANGING_WORDS and before not in ("FOR", "KEY", "ON", ".") and after != ".":
            yield Finding(_CHANGING_WORDS[word], _table_in(tokens))
        elif word == "NEXTVAL" or (before, word, after) == ("NEXT", "VALUE", "FOR"):
            yield Finding("write")
        elif has_functions and after == "(" and token.token_type.name in ("VAR", "IDENTIFIER", *_AMBIGUOUS_FUNCTIONS):
            is_table = before in _NAMES_A_TABLE or (before == "." and words[at - 2] in _NAMES_A_TABLE)
            yield from [] if is_table or _is_built_in(token.text) else _of_function(token.text)


def _is_built_in(name: str) -> bool:
    from sqlglot import Dialect

    parsers = (Dialect.get_or_raise(dialect).parser_class for dialect in _DIALECTS[:2])
    is_known = any(name.upper() in each.FUNCTIONS or name.upper() in each.FUNCTION_PARSERS for each in parsers)
    return is_known and name.upper() not in _AMBIGUOUS_FUNCTIONS


def _of_function(name: str) -> Iterator[Finding]:
    if name.lower() in _SEQUENCES:
        yield Finding("write")
    elif not _PURE_FUNCTIONS.fullmatch(name):
        yield Finding("unknown", function=None if _UNREAD in name else name)


def _table_in(tokens: list[Token]) -> str | None:
    pairs = pairwise(tokens)
    names = (name.text for word, name in pairs if _word(word) in ("INTO", "UPDATE", "FROM", "TABLE", "TRUNCATE"))
    return next((name for name in names if name.isidentifier() and _UNREAD not in name and name != "TABLE"), None)
