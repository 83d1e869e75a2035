"""What Nest's injector hands to a constructor or a property."""

from collections.abc import Hashable

from tree_sitter import Node

from migrator.analysis import calls, declared, expressions
from migrator.analysis.classes import ClassInfo
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import (
    AMBIENT,
    DATA,
    LIVE,
    Class,
    Const,
    Instance,
    Items,
    Lib,
    Obj,
    Shape,
    Token,
    Unknown,
    Value,
    data,
    fields_of,
    guess,
    join,
    listed,
    loosen,
    options,
)
from migrator.nest.decorators import Decorator, decorators_of
from migrator.nest.modules import Modules, NestModule, Provider, token_of
from migrator.typescript import syntax
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration

_CONFIG = "@nestjs/config"


class Injector:
    def __init__(self, interpreter: Interpreter, modules: Modules) -> None:
        self._interpreter = interpreter
        self._modules = modules
        self._damaged_modules = [file for file in interpreter.project.index.files_naming("provide") if file.damaged]
        self._values: dict[Provider, Value] = {}

    def inject(self, consumer: ClassInfo, owner: ClassInfo, site: Node) -> Value:
        annotation = site.child_by_field_name("type")
        typed = declared.value_of(self._interpreter, owner.file, annotation, as_data=False)
        decorators = [each for each in decorators_of(owner, site) if each.package and each.name.startswith("Inject")]
        hosts = self._modules.hosts(consumer)
        if not decorators or (decorators[0].name == "Inject" and not decorators[0].arguments):
            token = self._class_token(owner, annotation, typed)
        elif decorators[0].name == "Inject":
            token = decorators[0].argument()
        else:
            return self._from_package(decorators[0], typed)
        provided = self.resolve(token, hosts)
        if (damaged := self._damaged_provider_of(site)) is not None:
            return join([provided or typed, Unknown(f"{damaged.path}, which does not parse")])
        if provided is not None and (provided.taint & LIVE or not typed.taint & LIVE):
            return _with_subject(provided, typed)
        if _names_settings(token) and (not typed.taint & LIVE or _is_a_config_type(typed)):
            return Obj({}, data(AMBIENT))
        if isinstance(token, Lib) and not typed.taint & LIVE:
            return token
        name = syntax.text(site.child_by_field_name("pattern") or site.child_by_field_name("name") or site)
        unresolved = Unknown(_spelled(token) or f"{owner.name}.{name}")
        if annotation is None or declared.is_any(annotation):
            return token.info.singleton if isinstance(token, Class) else unresolved
        if isinstance(typed, Shape) and provided is None and _has_methods(typed):
            return join([typed, unresolved]) if self._interpreter.classes.behind(typed.node) else unresolved
        return join([each.info.singleton if isinstance(each, Instance) else each for each in options(typed)])

    def _damaged_provider_of(self, site: Node) -> SourceFile | None:
        """A module that does not parse may put something else behind a token that it names."""
        index = self._interpreter.project.index
        for file in self._damaged_modules:
            words = [word.strip("'\"") for word in syntax.tokens(site) if word[:1].isupper() or word[:1] in "'\""]
            words = [word for word in words if word not in ("Inject", "Optional")]
            if file in index.files_naming(*words):
                return file
        return None

    def _class_token(self, owner: ClassInfo, annotation: Node | None, typed: Value) -> Value:
        written = next(iter(syntax.parts(annotation)), None)
        name = syntax.text(written.child_by_field_name("name") or written) if written else ""
        symbol = self._interpreter.project.lookup_type(owner.file, name)
        if isinstance(symbol, Declaration) and symbol.kind == "class":
            return self._interpreter.classes.of(symbol.file, symbol.node, symbol.name).value
        return typed

    def _from_package(self, decorator: Decorator, typed: Value) -> Value:
        named = decorator.argument()
        subject = named.info if isinstance(named, Class) else guess(named)
        path = self._interpreter.libraries.injected_by(Lib(decorator.package or "", decorator.name))
        fallback = Lib(decorator.package or "", path or decorator.name, subject)
        if isinstance(typed, Lib):
            is_named_only = isinstance(subject, str) and isinstance(typed.subject, ClassInfo)
            return Lib(typed.package, typed.path, typed.subject if is_named_only else subject or typed.subject)
        if isinstance(typed, Class) or (isinstance(typed, Instance) and typed.info is not subject):
            return typed if isinstance(typed, Class) else typed.info.singleton
        return fallback

    def resolve(self, token: Value, near: list[NestModule]) -> Value | None:
        """What a token stands for, as seen from some modules."""
        found = [self.value_of(each) for option in options(token) for each in self._providers(token_of(option), near)]
        return join(found) if found else None

    def _providers(self, token: Hashable | None, near: list[NestModule]) -> list[Provider]:
        everywhere = self._modules.providers.get(token, []) if token is not None else []
        if len(everywhere) < 2:
            return everywhere
        found: list[Provider] = []
        for module in near:
            own = [each for each in everywhere if each.module is module]
            imported = [each for each in everywhere if each.module in module.imports and token in each.module.exports]
            in_app = [each for each in everywhere if not each.module.apps.isdisjoint(module.apps)]
            found += own or imported or in_app or everywhere
        return found or everywhere

    def value_of(self, provider: Provider) -> Value:
        if provider not in self._values:
            self._values[provider] = DATA
            info = provider.module.info
            self._values[provider] = self.made_by(provider.recipe, info.file, info.node, provider.module)
        return self._values[provider]

    def made_by(self, recipe: dict[str, Value], file: SourceFile, node: Node, host: NestModule | None = None) -> Value:
        """What a provider's recipe gives, or the like recipe for a package's options."""
        near = [host] if host else []
        if "useValue" in recipe:
            return recipe["useValue"] if recipe["useValue"].taint & LIVE else loosen(recipe["useValue"], AMBIENT)
        if "useFactory" in recipe:
            scope = self._interpreter.top_scope(file)
            wanted = recipe.get("inject")
            if isinstance(wanted, Items) and not wanted.exact:
                arguments: list[Value] = [
                    expressions.Spread(join([self._of(each, near) for each in wanted.items]), LIVE)
                ]
            else:
                arguments = [self._of(fields_of(each).get("token", each), near) for each in listed(wanted)]
            made = calls.call(recipe["useFactory"], arguments, scope, node)
            return made if made.taint & LIVE else loosen(made, AMBIENT)
        if "useExisting" in recipe:
            return self._of(recipe["useExisting"], near)
        classes = [each.info.singleton if isinstance(each, Class) else each for each in listed(recipe.get("useClass"))]
        return (
            join(classes)
            if classes and all(each.taint & LIVE for each in classes)
            else Unknown(f"a provider of {host.name if host else file.path}")
        )

    def _of(self, token: Value, near: list[NestModule]) -> Value:
        found = self.resolve(token, near)
        if found is not None:
            return found
        if isinstance(token, Class):
            return token.info.singleton
        return token if isinstance(token, Lib) else Unknown(token.name) if isinstance(token, Token) else data(AMBIENT)

    def look_up(self, token: Value) -> Value:
        """`ModuleRef.get`."""
        found = [self._of(option, []) for option in options(token) if not isinstance(option, Const) or option.value]
        return join([each if each.taint & LIVE else Unknown("a ModuleRef look-up") for each in found])


def _names_settings(token: Value) -> bool:
    """The `KEY` of what `registerAs` made. Its provider is the plain object that the factory gave."""
    return isinstance(token, Lib) and token.package == _CONFIG and token.method in ("KEY", "getConfigToken")


def _is_a_config_type(typed: Value) -> bool:
    return isinstance(typed, Lib) and typed.package == _CONFIG


def _spelled(token: Value) -> str | None:
    return token.name if isinstance(token, Token) else guess(token)


def _has_methods(shape: Shape) -> bool:
    return any(part.type == "method_signature" for part in syntax.parts(shape.node.child_by_field_name("body")))


def _with_subject(provided: Value, typed: Value) -> Value:
    """A factory's `dataSource.getRepository(Note)` says less than the annotation `Repository<Note>`."""
    is_one_package = all(isinstance(each, Lib) or not each.taint & LIVE for each in options(provided))
    return typed if isinstance(typed, Lib) and is_one_package else provided
