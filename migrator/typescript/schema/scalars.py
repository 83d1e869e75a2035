"""The part of a union that is neither objects nor arrays."""

import json

from migrator.typescript.schema.model import NULL, JsonSchema, Literal, Mode, Primitive, Resolved

_BIGINT_INPUT = {"pattern": "^-?[0-9]+$", "$comment": "bigint"}
_NULLS = {"type": "null", "enum": None}


def scalar_schemas(found: tuple[Resolved, ...], mode: Mode) -> list[JsonSchema]:
    """As few schemas as can say it. `null` joins both the `type` and the `enum` of the first."""
    if len(found) == 1 and isinstance(found[0], Primitive) and not found[0].keywords:
        return [_primitive(found[0], mode)]
    primitives = [_primitive(option, mode) for option in found if isinstance(option, Primitive) and option is not NULL]
    plain = [name for schema in primitives if len(schema) == 1 for name in _listed(schema["type"])]
    literals = [option for option in found if isinstance(option, Literal) and option.kind not in plain]
    if sum(option.kind == "boolean" for option in literals) == 2:
        plain, literals = [*plain, "boolean"], [option for option in literals if option.kind != "boolean"]
    choices: list[JsonSchema] = [{"type": plain}] if plain else []
    narrowed = {json.dumps(one): one for one in primitives if len(one) > 1 and one["type"] not in plain}
    choices += [one | {"type": _listed(one["type"])} for one in narrowed.values()]
    if literals:
        choices.append({"type": [one.kind for one in literals], "enum": [one.value for one in literals]})
    if NULL in found:
        choices = choices or [{"type": []}]
        choices[0] = {key: [*value, _NULLS[key]] if key in _NULLS else value for key, value in choices[0].items()}
    return [_tidied(choice) for choice in choices]


def _primitive(option: Primitive, mode: Mode) -> JsonSchema:
    if option.kind == "date":
        return {"type": "string", "format": "date-time"}
    if option.kind == "bigint":
        # JSON's numbers are exact only up to 2**53 in most clients, so a result is a string, and has to be taken back.
        return {"type": ["integer", "string"]} | (_BIGINT_INPUT if mode == "input" else {})
    return {"type": option.kind} | {name: value for name, value in option.keywords.items() if value != ""}


def _listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


def _tidied(choice: JsonSchema) -> JsonSchema:
    names = list(dict.fromkeys(choice["type"]))
    tidy = choice | {"type": names[0] if len(names) == 1 else names}
    if len(choice.get("enum", ())) == 1:
        tidy["const"] = tidy.pop("enum")[0]
    return tidy
