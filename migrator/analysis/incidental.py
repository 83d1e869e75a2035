"""Changes to the bot's memory that keep nothing for anyone: memoising, metrics, rate limits and locks.

Each is recognised by how the code around the change uses the state. Whatever fits none of them is a write.
"""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from migrator.analysis import demand, stores, whole_objects
from migrator.analysis.values import INPUT
from migrator.analysis.writes import CLOCKS, Write, function_of, is_inline
from migrator.typescript import slicing, syntax
from migrator.typescript.index import Occurrence
from migrator.typescript.mutations import ADDING_METHODS, mutation_of

if TYPE_CHECKING:
    from migrator.analysis.heap import Place
    from migrator.analysis.interpreter import Interpreter

# A counter that another command shows is a metric or a score, and only its name tells which.
_NAMES_A_METRIC = re.compile(
    r"(?i:metric|telemetry|usage|latenc|timing|invocation|uptime)|\blast(?:Used|Seen|Run|Call|Access|Request|Activ)"
)
# These name scores and wishes too, so they hold only where no user and no input picks the key.
_MAY_NAME_A_METRIC = re.compile(r"(?i:stats|statistic|duration)|\bcount(?:er)?s\b")
_NAMES_A_COUNT_OF_EVENTS = re.compile(
    r"(?:\b|_|(?=[A-Z]))(?i:hit|miss|misse|call|request|command|lookup|querie|query|error|failure|served|handled|uses)"
    r"s?(?![a-z])"
)
_MAY_NAME_A_SCORE = re.compile(r"(?i:hit|miss|uses|served)")
_HOLDS_COUNTS = re.compile(r"(?i:cache|entry|memo|count|total|health|perf|monitor|info|stat)")
_IGNORE_THE_ORDER = {*ADDING_METHODS, "sort", "toSorted", "length", "find", "some", "every", "includes"}
_LISTS = ("keys", "values", "entries", "forEach", "has")


def state_of(interpreter: Interpreter, place: Place) -> State:
    place.state = place.state or State(interpreter, place)
    return place.state


def is_incidental(interpreter: Interpreter, place: Place, at: Occurrence, picked_by: int) -> bool:
    """`picked_by` is what may pick the key or the value: INPUT, CALLER, or 0 for the bot alone."""
    state = state_of(interpreter, place)
    key = (at.node.id, picked_by)
    if key not in state.verdicts:
        state.verdicts[key] = False
        state.verdicts[key] = state.allows(state.write_at(at), picked_by)
    return state.verdicts[key]


class State:
    """How the code uses one field or variable."""

    def __init__(self, interpreter: Interpreter, place: Place) -> None:
        self._interpreter = interpreter
        self._place = place
        self.write_at = cache(partial(Write.of, interpreter))
        self.memoises_loosely = cache(self._memoises_loosely)
        self.verdicts: dict[tuple[int, int], bool] = {}

    @cached_property
    def _writes(self) -> list[Write]:
        place = self._place
        changes = [each.at for each in place.changes or () if stores.changes_state(place, each)]
        found = map(self.write_at, dict.fromkeys([*place.assignments, *changes]))
        return [each for each in found if syntax.property_name(each.function) != "constructor"]

    @cached_property
    def _reads(self) -> list[Occurrence]:
        """The uses that do more than change it."""
        changing = {each.at.node.id: each for each in self._writes}
        found = []
        for file, use in self._place.uses:
            top = use
            while (parent := syntax.wrapped(top)[1]).type in (*syntax.ACCESSES, "call_expression") and parent != top:
                if syntax.root_of(parent) != syntax.root_of(use) or top.id in changing:
                    break
                top = parent
            change = top if top.id in changing else mutation_of(top)
            holder = syntax.wrapped(change)[1] if change is not None else use
            is_dropped = holder.type == "expression_statement" or (
                holder.type == "arrow_function" and is_inline(holder)
            )
            if not is_dropped and not syntax.is_declared_by(use):
                found.append(Occurrence(file, use))
        return found

    def allows(self, write: Write, picked_by: int) -> bool:
        is_chosen = picked_by == INPUT
        if (not is_chosen or self._names_a_metric(write, 0)) and self._is_unread:
            return True
        if picked_by and write.keys and write.makes_room and self._has_listed_keys:
            return False
        if self._is_begun_for_others(write):
            return False
        if self._is_caching(write) or self._is_a_metric(write, picked_by) or "finally" in self._undoings(write):
            return True
        if not self._is_private:
            return False
        is_latch = write.at in self._place.assignments and all(each.sets_a_latch for each in self._writes)
        is_a_flag = is_latch or "setTimeout" in self._undoings(write)
        if not is_a_flag and (is_chosen or not self._limits_a_rate(write)):
            return False
        return self._is_internal(is_a_flag=is_a_flag) or not self._may_be_read_unnamed

    def _is_begun_for_others(self, write: Write) -> bool:
        """`if (!this.game) this.game = new Game()` is no memo if other code asks whether it is there.

        A package's client that is used on the spot is one even so, as a health check asks the same of it.
        """
        if write.keys or write.at not in self._place.assignments or not write.is_fetched or not write.memoises():
            return False
        in_tests = {node for test in write.tests for node in slicing.below(test)}
        uses = [use for use in self._reads if use.node not in in_tests]
        hooks = self._interpreter.conventions.shutdown_hooks
        asking = [self._with_callers([use]) for use in uses if _asks_if_it_is_there(use.node)]
        asking = [each for each in asking if hooks.isdisjoint(map(syntax.property_name, each))]
        if not asking:
            return False
        filling = self._with_callers([write.at])
        if write.makes_an_instance:
            return any(map(filling.isdisjoint, asking))
        return filling.isdisjoint(self._with_callers(uses))

    def _with_callers(self, sites: list[Occurrence]) -> set[Node]:
        """The functions that the sites lie in, and all that lead to those."""
        found: set[Node] = set()
        for site in (pending := list(sites)):
            function = function_of(site)
            if function not in found and function.type in syntax.FUNCTIONS:
                found.add(function)
                pending += demand.callers(self._interpreter, site.file, function).calls
        return found

    def _is_internal(self, *, is_a_flag: bool) -> bool:
        """It is private and tested. A record's flag, such as a poll's `closed`, is shown along with the record."""
        owner, field = self._place.owner, self._place.name.rpartition(".")[2]
        if owner is None or not owner.is_private(field) or not self._reads:
            return False
        return not is_a_flag or any(
            each.is_injectable for each in (owner, *self._interpreter.classes.behind(owner.node))
        )

    @property
    def _is_unread(self) -> bool:
        return not self._reads and not self._place.is_shared and not self._may_be_read_unnamed

    @cached_property
    def _may_be_read_unnamed(self) -> bool:
        owner, field = self._place.owner, self._place.name.rpartition(".")[2]
        return owner is not None and whole_objects.may_be_read_unnamed(owner, field)

    @cached_property
    def shows_its_order(self) -> bool:
        """Some code reads it as it lies, without sorting it first."""
        used_for = [syntax.member_name(syntax.wrapped(use.node)[1]) for use in self._reads]
        return not _IGNORE_THE_ORDER.issuperset(used_for)

    def _memoises_loosely(self, at: Occurrence) -> bool:
        """What it fetches depends on more than the key, and stays."""
        write = self.write_at(at)
        return write.memoises() and not write.memoises(strictly=True) and not self._undoings(write)

    def _is_caching(self, write: Write) -> bool:
        if write.makes_room or write.dates_a_memo or (write.memoises() and not (write.keys and self._is_listed)):
            return True
        puts_back = write.method == "set" and write.touches(write.values) and not write.is_fetched
        puts_back = puts_back and all(syntax.unwrapped(each).type == "identifier" for each in write.values)
        is_eviction = write.removes or write.method == "reverse"
        memos = [each for each in self._writes if each.memoises()] if is_eviction or puts_back else []
        if any(each.function == write.function for each in memos):
            return True
        # Where other code sets entries to what was not fetched, removing one loses it.
        is_only_a_cache = all(
            each in memos or each.removes or each.is_fetched or each.is_clock for each in self._writes
        )
        return bool(memos) and is_eviction and (write.expires or is_only_a_cache)

    @cached_property
    def _is_listed(self) -> bool:
        """Other code goes through its entries, and so sees which keys were asked for."""
        return any(_lists(use.node) for use in self._reads_by_others)

    @cached_property
    def _has_listed_keys(self) -> bool:
        holders = [syntax.wrapped(use.node)[1] for use in self._reads_by_others]
        listings = [
            syntax.callee(each.parent) if each.type == "arguments" and each.parent else each for each in holders
        ]
        return any(syntax.member_name(each) == "keys" for each in listings)

    @cached_property
    def _only_counts(self) -> bool:
        kept = [each for each in self._writes if not each.removes and not each.makes_room]
        return bool(kept) and all(each.is_tally for each in kept)

    @cached_property
    def _is_bounded(self) -> bool:
        """Other code compares it with a number, and not only to ask whether there is any."""
        tests = [syntax.wrapped(use.node)[1] for use in self._reads_by_others]
        tests = [each for each in tests if each.type == "binary_expression" and syntax.operator(each)[0] in "<>="]
        return any("0" not in syntax.tokens(each) for each in tests)

    def _names_a_metric(self, write: Write, picked_by: int) -> bool:
        name = f"{self._place.name} {write.holder}"
        counts_events = not write.is_clock and _NAMES_A_COUNT_OF_EVENTS.search(name.partition(".")[2] or name)
        holder = write.holder.removeprefix("this.").rpartition(".")[0]
        may_be_a_score = counts_events and _MAY_NAME_A_SCORE.search(counts_events[0])
        if may_be_a_score and (self._is_bounded or (holder and not _HOLDS_COUNTS.search(holder))):
            counts_events = False  # `boss.hits`, or hits that end a game
        is_keyed = bool(picked_by and write.picks)
        return bool(
            _NAMES_A_METRIC.search(name) or (not is_keyed and (counts_events or _MAY_NAME_A_METRIC.search(name)))
        )

    def _is_a_metric(self, write: Write, picked_by: int) -> bool:
        if not self._only_counts or not self._names_a_metric(write, picked_by):
            return False
        if write.keys and picked_by and self._is_a_quota:
            return False
        return any(each.measures for each in self._writes if each.function == write.function)

    @cached_property
    def _is_a_quota(self) -> bool:
        """Its counts are compared with a bound."""
        if any(each.is_clock for each in self._writes):
            return False
        return any(Write.of(self._interpreter, use).bounds_a_count for use in self._reads)

    def _undoings(self, write: Write) -> set[str | None]:
        """How the function that makes the change also takes it back."""
        mine = [each for each in self._writes if each.function == write.function]
        steps = {each.step for each in mine if each.step and not each.deferral}
        undoing = [each for each in mine if each.deferral and (each.removes or (each.step and steps - {each.step}))]
        undoing = [each for each in undoing if each.method not in ("shift", "pop", "splice")]
        return {each.deferral for each in undoing} if len(undoing) < len(mine) else set()

    def _limits_a_rate(self, write: Write) -> bool:
        """Or counts for nobody, since the count is read only to add to it."""
        readers = [replace(write, at=use) for use in self._reads]
        if (write.removes and not write.expires) or write.shows(always=True):
            return False
        if not self._only_counts:
            is_timed = not CLOCKS.isdisjoint(write.names([write.function]))
            is_numeric = not write.is_fetched and write.inputs(write.values) <= write.inputs(write.keys)
            return is_timed and is_numeric and write.limits and any(each.is_clock for each in self._writes)
        whole = [
            each.at.node for each in self._writes if syntax.wrapped(each.at.node)[1].type == "expression_statement"
        ]
        if all(any(syntax.contains(each, use.node) for each in whole) for use in self._reads):
            return True
        if not any(each.is_clock for each in self._writes) and any(each.shows() for each in readers):
            return False
        return any(each.limits for each in (*self._writes, *readers)) or (
            write.is_clock and any(slicing.comparisons(write.function))
        )

    @property
    def _is_private(self) -> bool:
        return not self._reads_by_others

    @cached_property
    def _reads_by_others(self) -> list[Occurrence]:
        """By code that neither changes the state, nor only serves code that does."""
        writers = [(each.at.file, each.function) for each in self._writes]
        for file, function in list(writers):
            if function.type in syntax.FUNCTIONS:
                calls = demand.callers(self._interpreter, file, function).calls
                writers += [(each.file, function_of(each)) for each in calls]
        others = []
        for use in self._reads:
            function = function_of(use)
            if (use.file, function) not in writers:
                found = demand.callers(self._interpreter, use.file, function) if function.type != "program" else None
                calls = found.calls if found is not None and found.is_complete else []
                served = [(each.file, function_of(each)) for each in calls]
                others += [] if served and all(each in writers for each in served) else [use]
        return others


def _asks_if_it_is_there(use: Node) -> bool:
    holder = syntax.wrapped(use)[1]
    is_tested = holder.type in ("if_statement", "ternary_expression") or syntax.operator(holder) in ("!", "&&")
    return is_tested or holder.child_by_field_name("optional_chain") is not None


def _lists(use: Node) -> bool:
    holder = syntax.wrapped(use)[1]
    if holder.type == "arguments" and holder.parent is not None:
        return syntax.member_name(syntax.callee(holder.parent)) in (*_LISTS, "from", "fromEntries")
    return holder.type in ("spread_element", "for_in_statement") or syntax.member_name(holder) in _LISTS
