"""Makes the proposal for one feature: its binding, and the effects and arguments that go with that."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from migrator.analysis.graph import Frame
from migrator.effects.trace import Hit, Trace
from migrator.plan import forms, overrides
from migrator.plan.decisions import VariantDecision
from migrator.plan.kept import KeptTools
from migrator.plan.model import Binding, Command, DirectCall, Extent, Guard, Material, Proposal
from migrator.plan.replies import REPLY_SCHEMA, reply_schema
from migrator.scan import argument_decisions, binding, binding_blockers, caller_checks, inputs, replays, schemas
from migrator.scan.binding import Choice, Evidence, Keys
from migrator.scan.callers import Callers
from migrator.scan.conversation import opens_a_form
from migrator.scan.features import Feature
from migrator.scan.inputs import Inputs
from migrator.scan.signature import as_value
from migrator.scan.split import Branch
from migrator.scan.tracer import Tracer
from migrator.text import without_secrets
from migrator.typescript import syntax

_CHAT_ONLY = re.compile(r"/(?:\S+ )*(?:ping|help|usage|도움말)|/start")


@dataclass(frozen=True)
class TracedProposal:
    """A proposal, with what it was made from."""

    proposal: Proposal
    feature: Feature
    root: Frame
    hits: list[Hit] = field(default_factory=list)
    answered: set[str] = field(default_factory=set)

    def changed(self, **fields: Any) -> "TracedProposal":
        return replace(self, proposal=self.proposal.model_copy(update=fields))


@dataclass(kw_only=True)
class Proposer(Tracer):
    material_of: Callable[[Feature], Material]
    callers: Callers
    kept: KeptTools = field(default_factory=dict)
    extent: Extent = "whole"

    def propose(self, found: Feature, id: str, decision: VariantDecision, keys: Keys) -> TracedProposal:
        feature, branch = argument_decisions.with_clock(found, decision, id, keys), found.branch
        evidence = Evidence(self, feature, _read(branch, decision.pin) if branch else None)
        choice = binding.choose(evidence, decision, self.kept.get(id), keys)
        if branch is None and feature.method is not None and choice.interface > 1:
            informed = replace(found, signature=self.callers.informed(feature.method, found.signature))
            feature = argument_decisions.with_clock(informed, decision, id, keys)
        is_direct = (
            choice.binding == "usecase" or branch is None or bool(binding.needing_a_direct_call(feature, decision))
        )
        is_typed_stub = (
            choice.binding == "stub"
            and feature.is_use_case
            and not (choice.interface == 1 and binding.had_no_use_case(evidence, self.kept.get(id)))
        )
        if branch is None or is_direct or (is_typed_stub and branch.entry.options is None):
            offered = Inputs(inputs.of_use_case(feature, choice.interface))
        else:
            offered = inputs.of_command(evidence, decision, choice.interface, self.kept.get(id), keys)
        parameters = argument_decisions.applied(offered.parameters, decision, id, keys)
        root, traced = evidence.root, evidence.traced
        if is_direct or root is None or traced is None:
            is_caller_known = branch is not None and not evidence.replies_itself
            root = feature.call_directly(feature.signature.values(parameters, is_caller_known=is_caller_known))
            traced = self.trace(root)
        declared = schemas.of_inputs(parameters.values(), offered.needs, choice.interface)
        room = schemas.room_for_result(declared.schema)
        is_bound = choice.binding != "stub" or is_typed_stub
        bound = _bound(evidence, choice, offered.keeping(parameters), room) if is_bound else {}
        if "replay" in bound and self.extent != "interfaces":
            bound["replay"] = replays.with_behaviour(bound["replay"], evidence)
        proposal = self._judged(found, id, traced).model_copy(
            update={
                "binding": choice.binding,
                "binding_why": choice.why,
                "interface": choice.interface,
                "arguments": declared.arguments,
                "input_schema": declared.schema,
                "columns": argument_decisions.columns(declared.arguments, decision, id, keys),
                "guards": _guards(feature, choice.binding, skips_handler=is_direct),
                **bound,
            }
        )
        for name, role in decision.identity.items() if branch else ():
            if role == "input" and offered.parameters[name].argument.source == "identity":
                claim = f"The model is to choose `{name}`, which is the caller."
                proposal = overrides.softened(proposal, decision, keys, claim)
        return TracedProposal(proposal, found, root, traced.hits, traced.answered)

    def _judged(self, feature: Feature, id: str, traced: Trace) -> Proposal:
        effects, found = self.evidence(traced)
        form = forms.form_of(effects, has_prompt=bool(found))
        branch, method = feature.branch, feature.method
        file, line = (
            (method.owner.file.path, syntax.line(method.node)) if method else branch.place if branch else ("", 1)
        )
        has_form = branch is not None and opens_a_form(traced)
        return Proposal(
            id=id,
            form=form,
            why=forms.why(form, effects),
            annotations=forms.annotations_of(form, effects),
            ui=has_form,
            ui_kind="form" if has_form else None,
            included=branch is not None
            and not (_CHAT_ONLY.fullmatch(branch.name) and (branch.name != "/start" or not effects)),
            module=feature.module,
            file=file,
            line=line,
            commands=[_command(each) for each in (branch, *branch.aliases)] if branch else [],
            usecase=method.name if method else None,
            effects=effects,
            material=self.material_of(feature).model_copy(update={"prompts": found}),
        )


def _read(branch: Branch, pins: Mapping[str, Any]) -> Frame:
    declared = {option.name for option in branch.entry.options or ()}
    values = {name: as_value(value) for name, value in pins.items() if name in declared}
    context = branch.context
    return (
        context.entry.handler.read(context.interpreter, replace(context.typed, pins=values)) if values else context.root
    )


def _bound(evidence: Evidence, choice: Choice, offered: Inputs, room: int) -> dict[str, Any]:
    """The fields of a proposal that say how it runs and what it returns."""
    feature, method = evidence.feature, evidence.feature.method
    if choice.binding == "replay":
        replay = replays.replay_of(evidence, choice.interface, offered.template, offered.modal)
        typed = replays.typed_result(evidence) if choice.interface > 1 else None
        if typed is None:
            return {"replay": replay, "output_schema": REPLY_SCHEMA}
        key, result = schemas.as_object(typed)
        output = reply_schema(schemas.fitted(result, room, beside=REPLY_SCHEMA))
        return {
            "replay": replay.model_copy(update={"result_schema": result}),
            "output_schema": output,
            "result_key": key,
        }
    if method is None:
        return {}
    key, result = schemas.as_object(evidence.returned)
    fields: dict[str, Any] = {"output_schema": schemas.fitted(result, room), "result_key": key}
    if choice.binding == "usecase":
        slots = feature.signature.slots
        call = DirectCall(provider=method.provider.name, method=method.method, module=feature.module, parameters=slots)
        fields |= {"direct_call": call, "new_fields": evidence.shown.hidden}
    return fields


def _command(branch: Branch) -> Command:
    entry, (file, line) = branch.entry, branch.place
    return Command(platform=entry.platform, command=branch.name, file=file, line=line, framework=entry.framework)


def _guards(feature: Feature, binding: Binding, *, skips_handler: bool) -> list[Guard]:
    if (branch := feature.branch) is None:
        return []
    tests = (
        binding_blockers.lost_tests(feature, branch)
        if skips_handler
        else caller_checks.among(branch.handler_slice.tests, branch)
    )
    guards = [*[each.guard for each in branch.protections if each.may_refuse], *caller_checks.as_guards(tests, branch)]
    return [
        guard.model_copy(
            update={
                "kept": binding == "replay" and guard.kind in branch.entry.origin.replayed_guards,
                "requires": [*map(without_secrets, guard.requires)],
            }
        )
        for guard in guards
    ]
