"""A repository's TypeScript, and what each name in it stands for."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from migrator.problems import Diagnostic, InputError
from migrator.typescript.configs import Configs
from migrator.typescript.folder import (
    OTHER_SUFFIXES,
    SOURCE_SUFFIXES,
    Folder,
    UnreadableError,
    clean_name,
    is_declaration_file,
    is_scanned,
    project_root,
)
from migrator.typescript.index import Index
from migrator.typescript.parsing import parse
from migrator.typescript.resolver import Resolver
from migrator.typescript.scope import WHOLE_MODULE, Import, Scope
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration, External, Missing, Module, Namespace, Symbol
from migrator.typescript.syntax import line

_Seen = set[tuple[SourceFile, str]]


class Project:
    """`Project.load` parses a whole repository. A Project made directly parses only the files that it is asked for."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.files: dict[str, SourceFile] = {}
        self.diagnostics: list[Diagnostic] = []
        self._folder = Folder(self.root, self.diagnostics)
        self.configs = Configs(self._folder, self.diagnostics)
        self._resolver = Resolver(self._folder, self.configs)
        self.index = Index(self)
        self._parsed: dict[str, SourceFile | None] = {}
        self._scopes: dict[SourceFile | Declaration, Scope] = {}
        self._modules: dict[tuple[str, str], Module] = {}
        self._symbols: dict[tuple[SourceFile, str, bool], Symbol | None] = {}

    @classmethod
    def load(cls, root: Path, on_progress: Callable[[int, int], None] | None = None) -> "Project":
        if not root.is_dir():
            problem = "not a folder" if root.exists() else "no such folder"
            raise InputError(f"{root}: {problem}; looked for a repository with TypeScript (.ts) files")
        project = cls(root)
        paths = [p for p in project.configs.paths if is_scanned(p) and not project._resolver.is_prisma_client(p)]
        if not paths:
            raise InputError(
                f"{root}: no TypeScript found; looked for .ts files outside node_modules, build output, "
                "tests and ignored folders"
            )
        for done, path in enumerate(paths, 1):
            if file := project.open(path):
                project.files[path] = file
            if on_progress:
                on_progress(done, len(paths))
        if not project.files:
            first = next(problem for problem in project.diagnostics if problem.file in paths)
            raise InputError(f"{root}: no TypeScript file could be read. {first.file}: {first.message}")
        project._add_imported_files()
        return project

    def _add_imported_files(self) -> None:
        """A file that looks like a test or like build output is source after all when source imports it."""
        pending = list(self.files.values())
        while pending:
            file = pending.pop()
            for specifier in self.scope(file).specifiers:
                found = self._resolver.resolve(file.path.rpartition("/")[0], specifier)
                is_new = isinstance(found, str) and found not in self.files
                if is_new and isinstance(module := self.resolve_module(file, specifier), SourceFile):
                    self.files[module.path] = module
                    pending.append(module)
        self.files = dict(sorted(self.files.items()))

    @classmethod
    def around(cls, path: Path) -> "tuple[Project, SourceFile]":
        """The project that a file belongs to, with only that file parsed."""
        if not path.is_file() or not path.name.endswith(SOURCE_SUFFIXES):
            problem = "not a TypeScript file" if path.exists() else "no such file"
            raise InputError(f"{path}: {problem}; looked for a file that ends in {', '.join(SOURCE_SUFFIXES)}")
        real = path.resolve()
        # A file that its repository ignores is still read, from the nearest folder that does not hide it.
        for root in real.parents[real.parents.index(project_root(real, cls._specifiers_in)) :: -1]:
            project = cls(root)
            if found := project._folder.find(clean_name(real.relative_to(root).as_posix())):
                if file := project.open(found):
                    return project, file
                raise InputError(f"{path}: {project.diagnostics[-1].message}")
        raise InputError(f"{path}: the .gitignore beside it leaves it out")

    @classmethod
    def _specifiers_in(cls, path: Path) -> list[str]:
        project = cls(path.parent)
        found = project._folder.find(clean_name(path.name))
        file = project.open(found) if found else None
        return project.scope(file).specifiers if file else []

    @cached_property
    def damaged_files(self) -> list[SourceFile]:
        return [file for file in self.files.values() if file.damaged]

    @cached_property
    def other_files(self) -> list[str]:
        return [path for path in self.configs.paths if path.endswith(OTHER_SUFFIXES)]

    def read_text(self, path: str) -> str | None:
        return self._folder.read_text(path)

    def open(self, path: str) -> SourceFile | None:
        """Any TypeScript file of the repository, scanned or not. None, with a diagnostic, if it cannot be read."""
        if path not in self._parsed:
            try:
                self._parsed[path] = parse(path, self._folder.read(path), self.diagnostics)
            except UnreadableError as error:
                self._parsed[path] = None
                self._folder.report(path, error)
        return self._parsed[path]

    def scope(self, owner: SourceFile | Declaration) -> Scope:
        """The scope of a file, or of a namespace's body."""
        scope = self._scopes.get(owner)
        if scope is None:
            if isinstance(owner, SourceFile):
                scope = Scope(owner, owner.root)
            else:
                bodies = (node.child_by_field_name("body") for node in (owner.node, *owner.merged))
                scope = Scope(owner.file, *filter(None, bodies))
            self._scopes[owner] = scope
        return scope

    def declarations(self, file: SourceFile) -> dict[str, Declaration]:
        """The file's top-level declarations, in order. Where a value and a type share a name, the value."""
        scope = self.scope(file)
        found = scope.namespaces | scope.types | scope.values
        return dict(sorted(found.items(), key=lambda item: item[1].node.start_byte))

    def lookup(self, file: SourceFile, name: str) -> Symbol | None:
        """What a top-level name stands for in the file, preferring a value to a type. None for a global."""
        return self._cached(file, name, False)

    def lookup_type(self, file: SourceFile, name: str) -> Symbol | None:
        return self._cached(file, name, True)

    def export(self, file: SourceFile, name: str, *, as_type: bool = False) -> Symbol | None:
        return self._exported(file, name, as_type, set())

    def imported(self, file: SourceFile, source: Import, *, as_type: bool = False) -> Symbol:
        return self._imported(file, source, as_type, set())

    def ambient_type(self, name: str) -> Declaration | None:
        """A type that a .d.ts file of the project declares for every file to use without an import."""
        return next((scope.types[name] for scope in self._ambient_scopes if name in scope.types), None)

    @cached_property
    def _ambient_scopes(self) -> list[Scope]:
        paths = [p for p in self.configs.paths if is_declaration_file(p) and not self._resolver.is_prisma_client(p)]
        scopes = [self.scope(file) for file in map(self.open, paths) if file]
        return [scope for scope in scopes if not (scope.imports or scope.exports or scope.stars)]

    def resolve_module(self, file: SourceFile, specifier: str) -> Module:
        module = self._module(file, specifier)
        # A .d.ts file says what some JavaScript looks like, and nothing about what it does.
        return Missing(specifier) if isinstance(module, SourceFile) and is_declaration_file(module.path) else module

    def _module(self, file: SourceFile, specifier: str) -> Module:
        key = (file.path.rpartition("/")[0], specifier)
        module = self._modules.get(key)
        if module is None:
            found = self._resolver.resolve(*key)
            if isinstance(found, Missing) and (alias := self._resolver.alias_of(*key)):
                message = (
                    f"`{specifier}` fits `{alias}` under `paths` in tsconfig.json, but no file is there. "
                    "What it imports is treated as unknown."
                )
                self.diagnostics.append(
                    Diagnostic("alias-unresolved", message, file.path, self._line_of(file, specifier))
                )
            module = self._modules[key] = (self.open(found) or Missing(specifier)) if isinstance(found, str) else found
        return module

    def _line_of(self, file: SourceFile, specifier: str) -> int | None:
        return next(map(line, self.index.spelled(file, specifier)), None)

    def _cached(self, file: SourceFile, name: str, as_type: bool) -> Symbol | None:
        key = (file, name, as_type)
        try:
            return self._symbols[key]
        except KeyError:
            pass
        try:
            symbol = self._local(file, name, as_type, set())
        except RecursionError:
            symbol = Missing(name)
        self._symbols[key] = symbol
        return symbol

    def _local(self, file: SourceFile, name: str, as_type: bool, seen: _Seen) -> Symbol | None:
        scope = self.scope(file)
        preferred, other = (scope.types, scope.values) if as_type else (scope.values, scope.types)
        if name in preferred:
            return preferred[name]
        if name in scope.imports:
            return self._imported(file, scope.imports[name], as_type, seen)
        return other.get(name) or scope.namespaces.get(name)

    def _imported(self, file: SourceFile, source: Import, as_type: bool, seen: _Seen) -> Symbol:
        module = self._module(file, source.specifier) if as_type else self.resolve_module(file, source.specifier)
        if isinstance(module, External):
            return module if source.name == WHOLE_MODULE else External(module.package, source.name)
        if not isinstance(module, SourceFile):
            return module
        if source.name == WHOLE_MODULE and not self.scope(module).assigns_exports:
            return Namespace(module)
        name = "default" if source.name == WHOLE_MODULE else source.name
        return self._exported(module, name, as_type, seen) or Missing(source.specifier)

    def _exported(self, file: SourceFile, name: str, as_type: bool, seen: _Seen) -> Symbol | None:
        """Searches the project's own files first, since `export *` from a package could hold any name."""
        guesses: list[External | Missing] = []
        pending = [file]
        while pending:
            current = pending.pop()
            if (current, name) in seen:
                continue
            seen.add((current, name))
            scope = self.scope(current)
            target = scope.exports.get(name)
            if isinstance(target, str):
                return self._local(current, target, as_type, seen)
            if target is not None:
                return self._imported(current, target, as_type, seen)
            if current.damaged:
                guesses.append(Missing(current.path))
            for specifier in reversed(scope.stars) if name != "default" else ():
                module = self._module(current, specifier) if as_type else self.resolve_module(current, specifier)
                if isinstance(module, SourceFile):
                    pending.append(module)
                elif isinstance(module, External | Missing):
                    guesses.append(module)
        if len(set(guesses)) > 1:
            return Missing(file.path)
        if guesses and isinstance(guesses[0], External):
            return External(guesses[0].package, name)
        return guesses[0] if guesses else None
