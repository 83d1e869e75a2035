"""Reads what a bot declares to Discord, in builders or as the API's JSON. What is read may be only a part."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis import demand
from migrator.analysis.expressions import evaluate
from migrator.analysis.values import DATA, HOLE, Items, Lib, Obj, Value, fields_of, guess, listed, options
from migrator.frameworks.discord_options import declared_in
from migrator.nest import boot
from migrator.nest.application import Application
from migrator.nest.sites import Site, outermost
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile

BUILDER = "SlashCommandBuilder"
_OPTION_TYPES = ("String", "Integer", "Number", "Boolean", "User", "Channel", "Role", "Mentionable", "Attachment")
_OF_BUILDERS_ONLY = (
    "addSubcommand",
    "addSubcommandGroup",
    "addChoices",
    "setChoices",
    *[f"add{each}Option" for each in _OPTION_TYPES],
)
_OF_OTHERS_TOO = (
    "setName",
    "setDescription",
    "setRequired",
    "setAutocomplete",
    "setMinValue",
    "setMaxValue",
    "setMinLength",
    "setMaxLength",
    "setDefaultMemberPermissions",
)


class Declaration(NamedTuple):
    settings: Obj
    file: SourceFile
    node: Node


def name_of(settings: Value) -> str:
    """Empty if it is not known."""
    name = guess(fields_of(settings).get("name", DATA)) or HOLE
    return "" if HOLE in name else name


def built(app: Application) -> dict[str, Declaration]:
    """Each builder adds itself to the interpreter's listenings when it is made."""
    for site in app.calls_of(BUILDER):
        with boot.starting(app):
            is_named = name_of(site.value(_whole_chain(site.node)))
        if not is_named:
            boot.read_with_callers(app, site.file, outermost(site.node))
    for file, function in _changing_builders(app):
        boot.read_with_callers(app, file, function)
    found = [
        Declaration(settings, each.scope.file, each.node)
        for each in app.interpreter.listenings
        if each.on.path == f"new {BUILDER}" and isinstance(settings := each.arguments[0], Obj)
    ]
    named = {each.node.id for each in found if name_of(each.settings)}
    return _fullest(each for each in found if name_of(each.settings) or each.node.id not in named)


def _whole_chain(link: Node) -> Node:
    while link.parent and link.parent.type == "member_expression" and link.parent.parent:
        link = link.parent.parent
    return link


def _changing_builders(app: Application) -> Iterator[tuple[SourceFile, Node]]:
    """The functions and top-level statements that change a builder outside the chain that makes it."""
    seen = set()
    for site in [*app.calls_of(*_OF_BUILDERS_ONLY), *app.calls_of(*_OF_OTHERS_TOO)]:
        place = site.file, outermost(site.node)
        if place not in seen and not _is_in_a_new_chain(site) and (site.name in _OF_BUILDERS_ONLY or _on_builder(site)):
            seen.add(place)
            yield place


def _is_in_a_new_chain(site: Site) -> bool:
    """Whether it is a link of `new Builder().a().b()`, or of a callback's chain in there."""
    calls = [each for each in syntax.ancestors(site.file.root, site.node) if each.type == "call_expression"]
    start = _start_of(site.node)
    binding = site.interpreter.project.index.bindings.of(site.file, start) if start.type == "identifier" else None
    return start.type == "new_expression" or any(
        _start_of(each).type == "new_expression" and binding and each.start_byte < binding.declaration.start_byte
        for each in calls
    )


def _start_of(link: Node) -> Node:
    while link.type == "call_expression" and syntax.member_name(syntax.callee(link)):
        link = syntax.unwrapped(syntax.receiver(syntax.callee(link)))
    return link


def _on_builder(site: Site) -> bool:
    start = demand.callee_at(site.interpreter, site.file, _start_of(site.node))
    kinds = [each.rest if isinstance(each, Obj) else each for each in options(start)]
    return any(isinstance(each, Lib) and each.path.startswith("SlashCommand") for each in kinds)


def written(app: Application) -> dict[str, Declaration]:
    return _fullest(_objects(app))


def _objects(app: Application) -> Iterator[Declaration]:
    """Objects with a name and a description, other than options."""
    for file, key in app.project.index.occurrences("description"):
        *around, holder, pair = [file.root, *syntax.ancestors(file.root, key)]
        is_option = any(each.type == "pair" and syntax.property_name(each) == "options" for each in around)
        if pair.type != "pair" or is_option or "name" not in app.project.index.references(file, holder).keys:
            continue
        scope = demand.scope_at(holder, app.interpreter.top_scope(file))
        has_options = "options" in map(syntax.property_name, syntax.parts(holder))
        with boot.starting(app, has_options):  # so that a `map` gives each of its results
            settings = evaluate(holder, scope)
        if isinstance(settings, Obj) and name_of(settings):
            variable = _variable_holding(holder) if has_options else None
            for later in listed(evaluate(variable, scope)) if variable else ():
                if name_of(later) == name_of(settings):
                    settings = _with_additions(settings, later)
            yield Declaration(settings, file, holder)


def _variable_holding(literal: Node) -> Node | None:
    holder = syntax.wrapped(literal)[1]
    if holder.type == "array":
        holder = syntax.wrapped(holder)[1]
    name = holder.child_by_field_name("name") if holder.type == "variable_declarator" else None
    return name if name is not None and name.type == "identifier" else None


def _with_additions(first: Obj, later: Value) -> Obj:
    """A variable shows what was pushed to it, but loses its constants once it is sent to Discord."""
    own = declared_in(first)
    added = [each for each in declared_in(later) if name_of(each) not in map(name_of, own)]
    return Obj({**first.fields, "options": Items([*own, *added])})


def _fullest(declarations: Iterable[Declaration]) -> dict[str, Declaration]:
    """One declaration may have been read several times, with more or less of the code that adds to it."""
    found: dict[str, Declaration] = {}
    for each in declarations:
        name = name_of(each.settings)
        if name not in found or _size(each.settings) >= _size(found[name].settings):
            found[name] = each
    return found


def _size(settings: Value, depth: int = 3) -> int:
    own = len(fields_of(settings)) + len(listed(fields_of(settings).get("choices")))
    return own + sum(_size(each, depth - 1) for each in declared_in(settings) if depth and name_of(each))
