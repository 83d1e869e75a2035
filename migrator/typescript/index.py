"""Bindings, mutations and references of a whole project. Each is made from syntax, once, when first asked for."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from migrator.typescript import syntax
from migrator.typescript.bindings import Binding, Bindings
from migrator.typescript.mutations import Mutation, Mutations
from migrator.typescript.references import References, references_in
from migrator.typescript.source import SourceFile
from migrator.typescript.symbols import Declaration, Namespace, Symbol

if TYPE_CHECKING:
    from migrator.typescript.project import Project

_SPACE = ord(" ")
_ONLY_WORDS = bytes(byte if bytes([byte]).isalnum() or byte in b"_$#" else _SPACE for byte in range(256))
_VARIABLES = {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"}
_NAMES = {*_VARIABLES, "property_identifier", "private_property_identifier", "type_identifier", "string_fragment"}
_path_of = attrgetter("path")


class Occurrence(NamedTuple):
    file: SourceFile
    node: Node


class Index:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.bindings = Bindings()
        self._mutations: dict[SourceFile, Mutations] = {}
        self._references: dict[int, References] = {}
        self._calls: dict[str, list[Occurrence]] = {}
        self._members: dict[tuple[SourceFile, str], list[tuple[Node, Node]]] = {}
        self._local_uses: dict[Binding, list[Occurrence]] = {}

    @cached_property
    def _files_by_word(self) -> dict[bytes, tuple[SourceFile, ...]]:
        """Without the words outside ASCII, which are many, and nearly all in comments and texts."""
        found = defaultdict(list)
        for file in self._project.files.values():
            for word in set(file.source.translate(_ONLY_WORDS).split()):
                found[word].append(file)
        shared: dict[tuple[SourceFile, ...], tuple[SourceFile, ...]] = {}  # most words stand in one file
        return {word: shared.setdefault(each := tuple(files), each) for word, files in found.items()}

    def files_naming(self, *words: str) -> list[SourceFile]:
        """The files that hold any of the whole words, even in a comment: the only ones whose syntax can name it."""
        return sorted({file for word in words for file in self._holding(word)}, key=_path_of)

    def _holding(self, word: str) -> Sequence[SourceFile]:
        if word.isascii():
            return self._files_by_word.get(word.encode(), ())
        return [file for file in self._project.files.values() if any(each in file.source for each in _spellings(word))]

    def is_top_level(self, file: SourceFile, name: Node) -> bool:
        """Whether it is a name that no function or block declares: the file's own, an import or a global."""
        return name.type == "identifier" and self.bindings.of(file, name) is None

    def top_level_symbol(self, file: SourceFile, name: Node) -> Symbol | None:
        return self._project.lookup(file, syntax.text(name)) if self.is_top_level(file, name) else None

    def files_importing(self, *prefixes: str) -> list[SourceFile]:
        """The files that import, or export from, a specifier that begins with any of the prefixes."""
        found = {
            file
            for specifier, files in self._files_by_specifier.items()
            if specifier.startswith(prefixes)
            for file in files
        }
        return sorted(found, key=_path_of)

    @cached_property
    def _files_by_specifier(self) -> dict[str, list[SourceFile]]:
        found = defaultdict(list)
        for file in self._project.files.values():
            for specifier in self._project.scope(file).specifiers:
                found[specifier].append(file)
        return found

    def is_in_code(self, *texts: str) -> bool:
        """Whether any of the texts stands anywhere but in a comment."""
        nodes = (
            file.root.descendant_for_byte_range(at, at + 1)
            for file in self._project.files.values()
            for text in texts
            for at in file.offsets_of(text.encode())
        )
        return any(node is None or node.type != "comment" for node in nodes)

    def occurrences(self, name: str) -> list[Occurrence]:
        """The names of variables, members and types that are spelled so, and the strings that hold just that."""
        return [Occurrence(file, node) for file in self.files_naming(name) for node in self.spelled(file, name)]

    def spelled(self, file: SourceFile, name: str, within: Node | None = None, offset: int = 0) -> Iterator[Node]:
        """The occurrences in one file, or in a part of it, from an offset on. `this` has them too."""
        within, source = within or file.root, file.source
        first, limit = max(offset, within.start_byte), within.end_byte
        for word in _spellings(name) if name else ():
            end = first
            while (start := source.find(word, end, limit)) >= 0:
                end = start + len(word)
                if not (source[start - 1 : start].isalnum() or source[end : end + 1].isalnum()):
                    node = within.named_descendant_for_byte_range(start, end)
                    if (
                        node is not None
                        and node.byte_range == (start, end)
                        and (node.type in _NAMES or node.type == name)
                    ):
                        yield node

    def calls(self, name: str) -> list[Occurrence]:
        """The calls and the `new`s of the functions, methods and classes that have the name."""
        if name not in self._calls:
            found = ((file, syntax.call_named_by(node)) for file, node in self.occurrences(name))
            self._calls[name] = [Occurrence(file, call) for file, call in found if call is not None]
        return self._calls[name]

    def accesses(self, name: str) -> list[Occurrence]:
        """Every `a.name` and `a['name']`."""
        return [
            Occurrence(file, use)
            for file in self.files_naming(name)
            for use, _ in self.members_named(file, name)
            if use.type in syntax.ACCESSES
        ]

    def members_named(self, file: SourceFile, name: str) -> list[tuple[Node, Node]]:
        """Every `a.name`, `a['name']` and `{name} = a` in the file, each with its `a`."""
        if (file, name) not in self._members:
            self._members[file, name] = list(filter(None, map(_member_named_by, self.spelled(file, name))))
        return self._members[file, name]

    def references(self, file: SourceFile, node: Node) -> References:
        if node.id not in self._references:
            self._references[node.id] = references_in(file, node)
        return self._references[node.id]

    def mutations(self, file: SourceFile) -> Mutations:
        if file not in self._mutations:
            self._mutations[file] = Mutations(file)
        return self._mutations[file]

    @cached_property
    def assignments(self) -> dict[str | None, list[Mutation]]:
        """By the member that they assign to or delete, on whatever object. Under None: those that name none."""
        found: dict[str | None, list[Mutation]] = defaultdict(list)
        for file in self._project.files.values():
            for name, mutations in self.mutations(file).by_member.items():
                found[name] += mutations
        return dict(found)

    def uses_of_local(self, file: SourceFile, binding: Binding) -> list[Occurrence]:
        """Every name that refers to it, the one that declares it included."""
        if binding not in self._local_uses:
            names = self.bindings.unshadowed(file, binding, [*self.spelled(file, binding.name, binding.scope)])
            self._local_uses[binding] = [Occurrence(file, each) for each in names if each.type in _VARIABLES]
        return self._local_uses[binding]

    def uses_of(self, declaration: Declaration) -> list[Occurrence]:
        """Every name that refers to a top-level declaration, under whatever alias, and every `namespace.name`."""
        project, found = self._project, []
        scope = project.scope(declaration.file)
        if scope.values.get(declaration.name) is not declaration:
            return self._uses_in_a_namespace(declaration)
        is_exported = declaration.name in scope.exports.values()
        names = [declaration.name]
        if scope.exports.get("default") == declaration.name:
            names += [name for file, name in self._default_imports if project.lookup(file, name) is declaration]
        for name in (names := list(dict.fromkeys(names))):
            for file in self.files_naming(name) if is_exported else [declaration.file]:
                for node in self.spelled(file, name):
                    parent = node.parent or node
                    if parent.type in ("import_specifier", "export_specifier"):
                        alias = syntax.text(parent.child_by_field_name("alias") or node)
                        names += [alias] if is_exported and alias not in names else []
                    elif node.type in _VARIABLES:
                        if project.lookup(file, name) is declaration and self.bindings.of(file, node) is None:
                            found.append(Occurrence(file, node))
                    elif parent.type == "member_expression":
                        module = project.lookup(file, syntax.dotted_name(syntax.receiver(parent)) or "")
                        is_it = isinstance(module, Namespace) and project.export(module.file, name) is declaration
                        if is_it or self._is_loaded_on_demand(file, syntax.receiver(parent)):
                            found.append(Occurrence(file, parent))
        return found

    def _uses_in_a_namespace(self, declaration: Declaration) -> list[Occurrence]:
        found = []
        for file, node in self.occurrences(declaration.name):
            if (access := syntax.access_named_by(node)) is not None:
                owner = self._project.lookup(file, syntax.dotted_name(syntax.receiver(access)) or "")
                found += (
                    [Occurrence(file, access)]
                    if isinstance(owner, Declaration) and owner.file is declaration.file
                    else []
                )
            elif file is declaration.file and node.type in _VARIABLES:
                found.append(Occurrence(file, node))
        return found

    def _is_loaded_on_demand(self, file: SourceFile, module: Node) -> bool:
        binding = self.bindings.of(file, module) if module.type == "identifier" else None
        made = binding.declaration.child_by_field_name("value") if binding else module
        return made is not None and syntax.text(syntax.root_of(made)) in ("import", "require")

    @cached_property
    def _default_imports(self) -> list[tuple[SourceFile, str]]:
        scopes = ((file, self._project.scope(file)) for file in self._project.files.values())
        return [
            (file, name) for file, scope in scopes for name, each in scope.imports.items() if each.name == "default"
        ]


def _member_named_by(name: Node) -> tuple[Node, Node] | None:
    if (access := syntax.access_named_by(name)) is not None:
        return access, syntax.receiver(access)
    if (found := syntax.destructuring_named_by(name)) is None:
        return None
    part, holder = found
    source = holder.child_by_field_name("value") or holder.child_by_field_name("right")
    return (part, syntax.unwrapped(source)) if source is not None else None


def _spellings(name: str) -> list[bytes]:
    if name.isascii():
        return [name.encode()]
    return list(
        dict.fromkeys([name.encode(errors="replace"), unicodedata.normalize("NFD", name).encode(errors="replace")])
    )
