"""The scenes that Telegraf's classes make, as against nestjs-telegraf's decorators."""

from collections.abc import Iterator

from migrator.analysis import calls
from migrator.analysis.values import Lib, Value, listed
from migrator.frameworks.records import Framework, Handler, Listener
from migrator.nest.application import Application
from migrator.nest.sites import Site
from migrator.typescript import syntax

_CLASSES = ("BaseScene", "WizardScene")
_LISTENS = (
    *("enter", "leave", "on", "use", "action", "hears", "command", "start", "help", "settings"),
    *("mention", "hashtag", "cashtag", "url", "email", "phone"),
)


def made_by_hand(app: Application, framework: Framework) -> Iterator[Listener]:
    """A scene has its steps as arguments. A listener whose scene cannot be told counts for all."""
    if not app.project.index.files_naming(*_CLASSES):
        return
    subclassed = [each for each in app.calls_of("super") if each.owner and is_a_scene(each.owner.lineage[-1].base)]
    scenes = [*app.calls_of(*_CLASSES), *subclassed]
    listening = list(app.calls_of(*_LISTENS))
    with_any_composer = [scene.argument(0) for scene in scenes if _has_an_untold_composer(scene, listening)]
    for site in [*scenes, *listening]:
        ids = [scene.argument(0) for scene in scenes if scene == site or _is_called_on(site, scene)]
        if not ids and not is_a_scene(receiver := site.value(site.receiver)):
            ids = with_any_composer if _is_one_of(receiver, "Composer") else []
            if not ids:
                continue
        for function, _ in calls.functions_in([site.value(each) for each in site.written]):
            handler = Handler(site.file, site.node, site.owner, function, framework.payload)
            yield Listener("scene", ids, handler, "telegram")


def is_a_scene(value: Value | None) -> bool:
    return _is_one_of(value, *_CLASSES)


def _is_one_of(value: Value | None, *classes: str) -> bool:
    return any(isinstance(each, Lib) and not set(classes).isdisjoint(each.path.split(".")) for each in listed(value))


def _has_an_untold_composer(scene: Site, listening: list[Site]) -> bool:
    """A step that is a composer, and that is not given its listeners by name in the scene's file."""
    named = {syntax.dotted_name(site.receiver) for site in listening if site.receiver and site.file is scene.file}
    steps = [each for each in scene.written[1:] if syntax.dotted_name(each) not in named - {None}]
    return any(_is_one_of(scene.value(each), "Composer") for each in steps)


def _is_called_on(site: Site, scene: Site) -> bool:
    """On its variable, on a composer that is one of its steps, or in a chain that begins with either."""
    receiver = site.receiver
    if receiver is None or site.file is not scene.file:
        return False
    while receiver.type == "call_expression" and syntax.callee(receiver).type in syntax.ACCESSES:
        receiver = syntax.receiver(syntax.callee(receiver))
    if scene.name == "super" and receiver.type in ("this", "super"):
        return site.owner is scene.owner
    holder = scene.node.parent or scene.node
    names = [*holder.children_by_field_name("name"), *holder.children_by_field_name("left"), *scene.written[1:]]
    name = (syntax.dotted_name(receiver) or "").removeprefix("this.")
    spelled = [syntax.dotted_name(each) or syntax.property_name(each) or "" for each in names]
    return receiver == scene.node or (bool(name) and name in [each.removeprefix("this.") for each in spelled])
