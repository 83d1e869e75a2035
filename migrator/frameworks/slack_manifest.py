"""The slash commands that a Slack app manifest in the repository declares."""

import json
from typing import Any, NamedTuple

from migrator.problems import Diagnostic
from migrator.typescript.project import Project


class Declared(NamedTuple):
    command: str
    url: str
    description: str
    usage_hint: str


def read(project: Project, diagnostics: list[Diagnostic]) -> list[Declared]:
    found: list[Declared] = []
    for path in project.other_files:
        is_candidate = path.endswith((".json", ".yaml", ".yml")) and (
            "manifest" in path.lower() or "slack" in path.lower()
        )
        text = project.read_text(path) if is_candidate else None
        if text is None or "slash_commands" not in text:
            continue
        try:
            for each in _parsed(path, text)["features"]["slash_commands"]:
                found.append(
                    Declared(*(str(each.get(key) or "") for key in ("command", "url", "description", "usage_hint")))
                )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            diagnostics.append(
                Diagnostic("unread-manifest", "This Slack manifest cannot be read, so it is not used.", path)
            )
    return [each for each in {each.command: each for each in reversed(found)}.values() if each.command.startswith("/")]


def _parsed(path: str, text: str) -> Any:
    if path.endswith(".json"):
        return json.loads(text)
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe").load(text)
    except YAMLError as error:
        raise ValueError(path) from error
