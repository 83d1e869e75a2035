"""What a Reflector finds on a handler or its class, where every decorator that could set it is understood."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from migrator.analysis import expressions
from migrator.analysis.classes import ClassInfo
from migrator.analysis.values import UNDEFINED, Applied, Const, Items, Lib, Token, Value, string_of, use
from migrator.nest.decorators import Decorator, decorators_of, find, is_wrapped
from migrator.nest.sites import Site
from migrator.typescript import syntax


@dataclass(frozen=True, slots=True)
class Target(Value):
    """What `getHandler` gives, or without a method `getClass`. To any other code it is plain data."""

    info: ClassInfo
    method: Node | None = None
    taint: int = 0


def deliver(
    callee: Lib, arguments: list[Value], calls_of: Callable[..., list[Site]], checked: Collection[str]
) -> Value | None:
    """The constant that is surely there. None for anything else, also for metadata that seems to be missing.

    The decorators of the `checked` packages are known to set none of the bot's keys.
    """
    key, given = expressions.argument(arguments, 0), expressions.argument(arguments, 1)
    name = callee.path.removeprefix("new ") if callee.package == "@nestjs/core" else None
    if name == "Reflector.get":
        targets = [given]
    elif name == "Reflector.getAllAndOverride" and isinstance(given, Items) and given.exact:
        targets = given.items
    else:
        return None
    use(key)
    for target in targets:
        found = _value_on(target, key, checked) if isinstance(target, Target) else None
        if found is not UNDEFINED:
            return found if isinstance(found, Const) and not _may_be_set_by_hand(key, calls_of) else None
    return None


def _value_on(target: Target, key: Value, checked: Collection[str]) -> Value | None:
    """UNDEFINED if it surely has none, and None if that is not known."""
    lineage = target.info.lineage
    of_classes = [decorators_of(each) for each in lineage]
    # A decorator of the class may reach its methods too.
    if any(each.file.damaged for each in lineage) or not all(
        _is_understood(one, checked) for each in of_classes for one in each
    ):
        return None
    if target.method is None:
        values = (_set_by(each, key) for each in of_classes)
        return next((each for each in values if each is not UNDEFINED), None if lineage[-1].base else UNDEFINED)
    name = syntax.property_name(target.method) or ""
    owner = next((each for each in lineage if name in each.members), None)
    # Metadata lies on the function, so it is lost to an override or a wrapper.
    if owner is None or owner.members[name] != [target.method] or is_wrapped(owner, target.method):
        return None
    decorators = decorators_of(owner, target.method)
    return _set_by(decorators, key) if all(_is_understood(each, checked) for each in decorators) else None


def _set_by(decorators: list[Decorator], key: Value) -> Value | None:
    setters = [each for each in find(decorators, "@nestjs/common", "SetMetadata") if not _differ(each.argument(), key)]
    if not setters:
        return UNDEFINED
    is_certain = len(setters) == 1 and _are_the_same(setters[0].argument(), key)
    value = setters[0].argument(1)
    return value if is_certain and isinstance(value, Const) and value.value is not None else None


def _is_understood(decorator: Decorator, checked: Collection[str]) -> bool:
    if decorator.package is None:
        return decorator.made is not None and _is_always_applied(decorator.made)
    # What `Reflector.createDecorator` of @nestjs/core makes may have any key.
    is_nests_own = decorator.package.startswith("@nestjs/") and decorator.package != "@nestjs/core"
    return is_nests_own or decorator.package in checked


def _is_always_applied(made: Value) -> bool:
    """Packages' decorators, and no choice among them or code of the project's."""
    if isinstance(made, Items):
        return made.exact and all(map(_is_always_applied, made.items))
    return isinstance(made, Applied)


def _are_the_same(one: Value, other: Value) -> bool:
    if isinstance(one, Token):
        return one is other and bool(one.name)  # a helper that makes symbols may be read once for several
    return string_of(one) is not None and string_of(one) == string_of(other)


def _differ(one: Value, other: Value) -> bool:
    names = [each.name or None if isinstance(each, Token) else string_of(each) for each in (one, other)]
    return None not in names and names[0] != names[1]


def _may_be_set_by_hand(key: Value, calls_of: Callable[..., list[Site]]) -> bool:
    return not all(_differ(site.argument(0), key) for site in _changes_by_hand(calls_of))


def _changes_by_hand(calls_of: Callable[..., list[Site]]) -> Iterator[Site]:
    yield from calls_of("defineMetadata", "deleteMetadata")
    yield from (site for site in calls_of("SetMetadata") if syntax.call_of(site.node) is not None)
