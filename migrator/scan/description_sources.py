"""Gathers the bot's own words about a feature."""

import re
from collections import defaultdict

from tree_sitter import Node

from migrator.analysis.values import HOLE, Func
from migrator.frameworks.slack_manifest import Declared
from migrator.plan.model import Material
from migrator.scan import code
from migrator.scan.features import Feature
from migrator.scan.split import Branch
from migrator.text import without_secrets
from migrator.typescript import syntax
from migrator.typescript.project import Project

_MOST_USAGE_LINES = 40
_HOLE = re.compile(f"{HOLE}[^{HOLE}]*{HOLE}")


def materials(project: Project, features: list[Feature], manifest: list[Declared]) -> dict[Feature, Material]:
    declared = {each.command: each for each in manifest}
    usage = _usage_lines(project, {name for each in features if each.branch for name in _commands(each.branch)})
    for each in manifest:
        usage[each.command] += [f"{each.command} {each.usage_hint}"] if each.usage_hint else []
    return {feature: _material(feature, declared, usage) for feature in features}


def _commands(branch: Branch) -> list[str]:
    return list(dict.fromkeys(each.command.split(" ")[0] for each in (branch, *branch.aliases)))


def _material(feature: Feature, declared: dict[str, Declared], usage: dict[str, list[str]]) -> Material:
    material = Material(calls=[feature.method.name] if feature.method else [], handler_module=feature.handler_module)
    documented: list[Node] = [feature.method.node, feature.method.provider.node] if feature.method else []
    if (branch := feature.branch) is not None:
        function, host = branch.entry.handler.function, branch.entry.handler.host
        is_named = isinstance(function, Func) and function.name is not None
        material.handler = (
            function.name if isinstance(function, Func) and is_named else f"{host.name}.handle" if host else None
        )
        material.calls = list(dict.fromkeys([*material.calls, *[call.name for call in branch.handler_slice.calls]]))
        material.usage = [without_secrets(line) for name in _commands(branch) for line in dict.fromkeys(usage[name])]
        if not branch.words:
            in_manifest = declared[branch.command].description if branch.command in declared else None
            material.declared = without_secrets(_HOLE.sub("…", branch.entry.description or in_manifest or "")) or None
            documented = [function.node, *documented] if isinstance(function, Func) and is_named else documented
    material.docs = [without_secrets(text) for node in documented if (text := syntax.doc_comment(node))]
    return material


def _usage_lines(project: Project, commands: set[str]) -> dict[str, list[str]]:
    """The lines of the bot's own texts in which a command stands."""
    found: dict[str, list[str]] = defaultdict(list)
    for command in sorted(commands):
        shown, spelled = re.compile(rf"(?<![\w/.]){re.escape(command)}(?![\w/.-])"), command.encode()
        words = re.findall(r"\w+", command)
        files = [file for file in project.index.files_naming(*words[:1]) if spelled in file.source]
        for fragment in [node for file in files for node in code.nodes_holding(file, spelled)]:
            if fragment.type == "string_fragment" and fragment.parent is not None:
                lines = _written(fragment.parent).split("\n")
                fresh = [line.strip() for line in lines if shown.search(line) and line.strip() != command]
                found[command] = list(dict.fromkeys([*found[command], *fresh]))[:_MOST_USAGE_LINES]
    return found


def _written(string: Node) -> str:
    if string.type == "string":
        return syntax.string_value(string)
    return "".join(
        "{value}" if each.type == "template_substitution" else syntax.string_value(each)
        for each in string.named_children
    )
