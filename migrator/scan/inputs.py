"""What a tool takes: its use case's parameters, or what a person types and fills in."""

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from itertools import count

from migrator.analysis.command_text import CommandText
from migrator.analysis.values import CACHED, CHANNEL, INPUT, STORED, TEAM, USER, Data, Marked, data, taint_of
from migrator.frameworks import conversations
from migrator.frameworks.records import Option
from migrator.plan.decisions import VariantDecision
from migrator.plan.errors import DecisionError, suggestion
from migrator.plan.kept import Kept
from migrator.plan.model import Argument, Interface, JsonSchema, Modal, ModalField
from migrator.scan import checks, days
from migrator.scan.binding import Evidence, Keys
from migrator.scan.features import Feature
from migrator.scan.signature import Parameter, Parameters
from migrator.scan.split import Branch
from migrator.scan.text_arguments import text_arguments
from migrator.text import without_secrets

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Inputs:
    parameters: Parameters
    template: str | None = None
    modal: Modal | None = None
    needs: dict[str, list[str]] = field(default_factory=dict)  # an input that can only be given along with others

    def keeping(self, names: Container[str]) -> "Inputs":
        """Without the arguments that the user has hidden."""
        fields = [each for each in self.modal.fields if each.argument in names] if self.modal else []
        template = self.template and _PLACEHOLDER.sub(lambda found: found[0] * (found[1] in names), self.template)
        return replace(self, template=template, modal=self.modal and self.modal.model_copy(update={"fields": fields}))


def of_use_case(feature: Feature, interface: Interface) -> Parameters:
    found = dict(feature.signature.parameters)
    options = _of_options(feature.branch, 1) if feature.branch else {}
    for name, parameter in found.items():
        if parameter.argument.source != "input":
            continue
        if feature.branch is not None and feature.call is not None:
            parameter = options.get(name) or _as_the_handler_passes_it(parameter, feature, feature.branch)
        found[name] = days.as_date(parameter) if interface > 1 and days.is_in_parts(parameter.schema) else parameter
    return found


def _as_the_handler_passes_it(parameter: Parameter, feature: Feature, branch: Branch) -> Parameter:
    schema, argument = (
        checks.tightened(parameter.schema, feature.call.after if feature.call else ()),
        parameter.argument,
    )
    if isinstance(parameter.value, CommandText) and schema.get("type") == "string" and "enum" not in schema:
        is_first = parameter.value.offset == len(branch.words)
        if is_first and branch.needs_text:
            schema, argument = {"minLength": 1} | schema, argument.model_copy(update={"required": True})
        elif is_first and parameter.value.shape == "text" and argument.required:
            schema, argument = schema | {"default": ""}, argument.model_copy(update={"required": False})
    return replace(parameter, schema=schema, argument=argument)


def of_command(
    evidence: Evidence, decision: VariantDecision, interface: Interface, kept: Kept | None, keys: Keys
) -> Inputs:
    """What the command takes as it is typed, with what the handler adds for its use case."""
    feature, branch = evidence.feature, evidence.feature.branch
    assert branch is not None
    own = of_use_case(feature, interface)
    # Whatever more has been learnt of its text since, a tool in use goes on taking it as it did.
    if (
        interface == 1
        and kept
        and [*kept.inputs] == ["text"]
        and branch.entry.options is None
        and not decision.template
        and "text" not in own
    ):
        typed = _text(is_required=kept.inputs["text"])
    else:
        typed = _typed(evidence, own, decision, interface, keys)
    if interface > 1 and evidence.conversation.modal_id is not None:
        typed = _with_modal(typed, evidence)
    found = typed.parameters
    added = {name: each for name, each in own.items() if each.argument.source != "input" and name not in found}
    if not feature.is_use_case:
        added = {name: each for name, each in added.items() if each.argument.source == "identity"}
    known = [each.value for each in added.values()]
    for value, is_used in (
        (USER, True),
        (TEAM, branch.context.typed.uses("team")),
        (CHANNEL, branch.context.typed.uses("channel")),
    ):
        if is_used and value not in known:
            name = next(name for number in count() if (name := f"{'caller_' * number}{value.meaning}_id") not in found)
            argument = Argument.model_validate({"name": name, "source": "identity", "caller_field": value.meaning})
            added.setdefault(name, Parameter(argument, {}, value))
    return replace(typed, parameters=found | added)


def _typed(evidence: Evidence, own: Parameters, decision: VariantDecision, interface: Interface, keys: Keys) -> Inputs:
    feature, branch = evidence.feature, evidence.feature.branch
    assert branch is not None
    if template := decision.template or _whole_text_template(feature, branch):
        if re.search(r"[{}]", _PLACEHOLDER.sub("", template)):
            raise DecisionError("This template has a brace without its partner.", *keys, "template")
        for name in _PLACEHOLDER.findall(template):
            if name not in own:
                raise DecisionError(
                    f"{feature.id} has no argument `{name}`. {suggestion(name, own)}", *keys, "template"
                )
        found = {name: own[name] for name in _PLACEHOLDER.findall(template) if own[name].argument.source == "input"}
        if interface > 1 and not decision.template and branch.needs_text and _answers_without_text(branch):
            found = {name: _optional(each) for name, each in found.items()}
        return Inputs(found, template)
    if branch.entry.options is not None:
        return Inputs(_of_options(branch, interface))
    if not branch.takes_text or not branch.context.typed.uses("text"):
        return Inputs({})
    is_required = branch.needs_text or _is_parsed_into_required_inputs(feature)
    if interface > 1:
        is_required = (is_required and not _answers_without_text(branch)) or (
            branch.entry.requires_text and not branch.words
        )
        is_decided_on = "text" in {*decision.pin, *decision.hide, *decision.identity}
        cut = (
            None
            if is_decided_on
            else text_arguments(evidence.tracer.app.interpreter, feature, branch, needs_text=is_required)
        )
        if cut is not None:
            return Inputs(cut.parameters, cut.template, needs=cut.needs)
    return _text(is_required=is_required)


def _text(*, is_required: bool) -> Inputs:
    schema = {"type": "string"} | ({"minLength": 1} if is_required else {})
    return Inputs({"text": Parameter(Argument(name="text", source="input", required=is_required), schema, data(INPUT))})


def _with_modal(typed: Inputs, evidence: Evidence) -> Inputs:
    parameters, fields = dict(typed.parameters), []
    for each in evidence.conversation.fields:
        name = next(name for number in count(1) if (name := each.name + f"_{number}" * (number > 1)) not in parameters)
        argument = Argument(name=name, source="input", required=each.required)
        parameters[name] = Parameter(argument, _without_secrets(each.schema), data(INPUT))
        fields.append(ModalField(argument=name, id=each.id, block=each.block))
    return replace(typed, parameters=parameters, modal=Modal(id=evidence.conversation.modal_id or "*", fields=fields))


def _whole_text_template(feature: Feature, branch: Branch) -> str | None:
    """Where the use case gets the text as it is, the replayed command can keep the use case's name for it."""
    inputs = [each for each in feature.signature.parameters.values() if each.argument.source == "input"]
    if len(inputs) != 1 or not feature.is_use_case or not isinstance(said := inputs[0].value, CommandText):
        return None
    is_whole = (said.shape, said.offset, inputs[0].schema.get("type")) == ("text", len(branch.words), "string")
    return f"{{{inputs[0].name}}}" if is_whole and branch.takes_text else None


def _of_options(branch: Branch, interface: Interface) -> Parameters:
    return {
        each.name: Parameter(
            Argument(name=each.name, source="input", required=each.required, option_type=each.type),
            _without_secrets(each.schema if interface == 1 else _by_name(each)),
            Marked("option", INPUT, each.name),
        )
        for each in branch.entry.options or ()
        if each.type != conversations.FILE_OPTION or interface == 1
    }


def _by_name(option: Option) -> JsonSchema:
    """The bridge looks a name up, and completes an option, as the chat client does for a person."""
    own = str(option.schema.get("description", ""))
    if thing := conversations.NAMED_OPTIONS.get(option.type):
        return {
            "type": "string",
            "minLength": 1,
            "description": f"{own.rpartition('The Discord id')[0]}The {thing}'s name or id.",
        }
    if option.autocomplete and option.type == "string":
        return option.schema | {
            "description": f"{own.rstrip('.')}. Plain words will do: the bot finds the match.".lstrip(". ")
        }
    return option.schema


def _without_secrets(schema: JsonSchema) -> JsonSchema:
    return {key: without_secrets(value) if key == "description" else value for key, value in schema.items()}


def _optional(parameter: Parameter) -> Parameter:
    schema = {key: value for key, value in parameter.schema.items() if key != "minLength"}
    return replace(parameter, schema=schema, argument=parameter.argument.model_copy(update={"required": False}))


def _answers_without_text(branch: Branch) -> bool:
    """Whether the bare command shows something that the bot has looked up, and not only its usage."""
    if "" in branch.refused:
        return False
    bare = branch.context.supposing((*branch.words, ""))
    replies = [sink for frame in bare.reach.frames for sink in frame.sinks if sink.kind == "reply"]
    answers = {each.site for each in replies if taint_of(each.arguments) & (STORED | CACHED)}
    if not bare.work and not answers:
        return False
    typed = branch.context.supposing(branch.words, branch.refused | {""})
    return bool(bare.work - typed.work or answers - {sink.site for frame in typed.reach.frames for sink in frame.sinks})


def _is_parsed_into_required_inputs(feature: Feature) -> bool:
    """As when a handler matches a pattern, answers with its usage if that fails, and passes the groups on."""
    is_tested = feature.call is not None and any(each.taint & INPUT for _, each in feature.call.after)
    return is_tested and any(
        each.argument.source == "input" and each.argument.required and isinstance(each.value, Data)
        for each in feature.signature.parameters.values()
        if each.schema.get("type") in ("string", "number") and "enum" not in each.schema
    )
