"""What a use case that no command calls can learn from the code that does call it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from zoneinfo import available_timezones

from tree_sitter import Node

from migrator.analysis import demand
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import CLASSES
from migrator.analysis.values import CLOCK, LIVE, NOW, UNDEFINED, Instance, options
from migrator.nest.application import Application
from migrator.nest.sites import Site
from migrator.plan.metadata.words import split
from migrator.plan.model import Slot
from migrator.scan import code, days, guarantees
from migrator.scan.guarantees import Guarantees, Path
from migrator.scan.signature import Parameter, Signature
from migrator.scan.usecases import Method
from migrator.typescript import syntax


class Callers:
    def __init__(self, app: Application) -> None:
        self._app = app
        self._guarantees = Guarantees(app.interpreter)
        self._receivers: dict[Site, set[ClassInfo]] = {}

    def informed(self, method: Method, signature: Signature) -> Signature:
        """With the clock where every caller passes that, and the limits that every caller keeps to."""
        inputs = [each for each in signature.parameters.values() if each.argument.source == "input"]
        sites = list(self._sites(method)) if inputs else []
        places = dict(place for index, slot in enumerate(signature.slots) for place in _places(slot, index, ()))
        learnt = {each.name: self._parameter(each, sites, *places[each.name]) for each in inputs if sites}
        return replace(signature, parameters=signature.parameters | learnt)

    def _sites(self, method: Method) -> Iterator[Site]:
        index = self._app.project.index
        for file in index.files_naming(method.provider.name):
            for name in index.spelled(file, method.method):
                if (call := code.call_at(name)) is not None:
                    site = Site(self._app.interpreter, file, call, method.method)
                    if method.provider in self._receivers_at(site):
                        yield site

    def _receivers_at(self, site: Site) -> set[ClassInfo]:
        """Every use case that a file names asks about each `execute` in it."""
        if site not in self._receivers:
            receiver = site.receiver and demand.value_at(site.interpreter, site.file, site.receiver, probing=CLASSES)
            self._receivers[site] = {each.info for each in options(receiver or UNDEFINED) if isinstance(each, Instance)}
        return self._receivers[site]

    def _parameter(self, parameter: Parameter, sites: list[Site], index: int, path: Path) -> Parameter:
        given = [(site, site.written[index]) for site in sites if index < len(site.written)]
        if given and days.may_hold_one(parameter.schema):
            clocks = {self._clock(site, node, path, parameter) for site, node in given}
            if clocks == {"now"} and parameter.schema.get("format") == "date-time":
                return days.now(parameter)
            if clocks in ({"today"}, {"UTC"}):
                return days.today(parameter, "UTC" if "UTC" in clocks else self._zone)
        sure = guarantees.in_common([self._guarantees.of(site.file, node, path) for site, node in given])
        return replace(parameter, schema=guarantees.narrowed(parameter.schema, sure or {}))

    def _clock(self, site: Site, node: Node, path: Path, parameter: Parameter) -> str | None:
        for key in path:
            members = syntax.parts([*self._guarantees.origin(site.file, node)][-1])
            member = next((each for each in members if syntax.property_name(each) == key), None)
            if member is None:
                return None
            node = member.child_by_field_name("value") or member
        steps = list(self._guarantees.origin(site.file, node))
        day = self._day(site, steps, parameter.name)
        if day is None and parameter.schema.get("format") != "date-time":
            return None
        value = site.value(steps[-1])
        return "now" if value is NOW else day if value.taint & ~LIVE == CLOCK else None

    def _day(self, site: Site, steps: list[Node], name: str) -> str | None:
        """Only a name tells today's date from any other that is worked out from the clock."""
        made = self._app.project.index.references(site.file, steps[-1])
        if (
            "toISOString" in made.methods
            and made.names == {"Date"}
            and made.methods <= {"toISOString", "slice", "split", "substring"}
        ):
            return "UTC" if made.methods != {"toISOString"} else None
        names = [
            name,
            *[code.method_of(each) if each.type == "call_expression" else syntax.dotted_name(each) for each in steps],
        ]
        return "today" if any("today" in split(each or "") for each in names) else None

    @cached_property
    def _zone(self) -> str | None:
        """The time zone that the bot names most of the time."""
        index, named = self._app.project.index, Counter[str]()
        for area in ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific"):
            for file in index.files_naming(area):
                nodes = code.nodes_holding(file, f"{area}/".encode())
                texts = [syntax.text(each) for each in nodes if each.type == "string_fragment"]
                named.update(text for text in texts if text.startswith(area) and text in _zones())
        zone, count = named.most_common(1)[0] if named else (None, 0)
        return zone if count * 2 > named.total() else None


_zones = cache(available_timezones)


def _places(slot: Slot, index: int, path: Path) -> Iterator[tuple[str, tuple[int, Path]]]:
    if slot.argument is not None:
        yield slot.argument, (index, path)
    for key, inner in (slot.fields or {}).items():
        yield from _places(inner, index, (*path, key))
