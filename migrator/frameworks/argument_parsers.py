"""The words that an argument parser takes from a command's text."""

from dataclasses import replace

from migrator.analysis.calls import functions_in
from migrator.analysis.command_text import CommandText
from migrator.analysis.values import INPUT, Lib, Obj, Value, data, fields_of

_SPLITTERS = ("string-argv", "shell-quote", "shlex", "split-string", "argv-split")
_PARSERS = ("yargs", "yargs/yargs", "yargs-parser", "minimist", "mri", "getopts")


def answer(callee: Lib, arguments: list[Value]) -> Value | None:
    if callee.package not in (*_SPLITTERS, *_PARSERS) and (callee.package, callee.method) != ("util", "parseArgs"):
        return None
    given = [*arguments[:1], *[fields_of(each).get("args") for each in arguments[:1]], callee.held]
    text = next((each for each in given if isinstance(each, CommandText) and each.shape in ("text", "words")), None)
    if text is None or any(functions_in([*arguments, callee])):
        return None
    words = replace(text, shape="words", is_dense=True, is_loose=True)
    if callee.package in _SPLITTERS:
        return words
    if callee.package == "util":
        return Obj({"positionals": words}, data(INPUT))
    parsed = Obj({"_": words}, data(INPUT))
    is_configured = callee.package in _PARSERS[:2] and not callee.method.startswith("parse")
    return Obj({"argv": parsed}, replace(callee, held=text)) if is_configured else parsed
