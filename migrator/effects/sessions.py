"""A Telegram session that the bot has given another name, as with `session({ property: 'settings' })`."""

from dataclasses import replace

from migrator.analysis import demand
from migrator.analysis.graph import Scope
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import Lib, string_of
from migrator.effects import places
from migrator.effects.rules import Library
from migrator.typescript import syntax

_MAKERS = ("session", "LocalSession", "RedisSession")


class Sessions:
    def __init__(self) -> None:
        self._names: set[str] | None = None

    def by_its_usual_name(self, library: Library | None, value: Lib, scope: Scope) -> Lib:
        if library is None or library.name != "telegram" or not value.path.startswith("Context."):
            return value
        if self._names is None:
            self._names = set()  # reading the options may lead here again
            self._names = _names_of_sessions(scope.interpreter)
        _, member, *rest = value.path.split(".")
        return replace(value, path=".".join(["Context", "session", *rest])) if member in self._names else value


def _names_of_sessions(interpreter: Interpreter) -> set[str]:
    calls = [each for maker in _MAKERS for each in interpreter.project.index.calls(maker)]
    settings = [demand.value_at(interpreter, file, each) for file, call in calls for each in syntax.arguments(call)[:1]]
    return {name for each in settings if (name := string_of(places.field(each, "property")))}
