"""A tool that runs a command up to its model call, and returns what would have gone to the model."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from migrator.analysis.graph import Edge, Sink
from migrator.analysis.values import Instance
from migrator.effects.trace import FOLLOW_UP, IN_GUARD, Hit
from migrator.plan import forms
from migrator.plan.metadata.words import split
from migrator.plan.model import Member
from migrator.plan.replies import DATA_SCHEMA
from migrator.scan import code
from migrator.scan.before_the_model import BeforeTheModel
from migrator.scan.proposals import TracedProposal
from migrator.scan.replays import member_of
from migrator.scan.signature import NAMES_A_SECRET
from migrator.scan.tracer import Tracer, effects_of
from migrator.typescript import syntax

_NOT_FOR_A_PROMPT = {"embed", "embedding", "embeddings", "moderations", "transcriptions"}


class Refusal(NamedTuple):
    why: str


def model_calls(made: TracedProposal) -> list[Hit]:
    """Those that the command itself makes with a prompt. One for an embedding is only a way to look data up."""
    asked = [
        hit
        for hit in made.hits
        if hit.sink.kind == "llm" and hit.counts and not hit.step.state & (IN_GUARD | FOLLOW_UP)
    ]
    return [hit for hit in asked if _NOT_FOR_A_PROMPT.isdisjoint(split(hit.sink.call))]


def data_tool(tracer: Tracer, whole: TracedProposal) -> TracedProposal | Refusal:
    if whole.proposal.binding == "stub":
        return Refusal(f"the bridge cannot run it: {whole.proposal.binding_why}")
    stops = [_stop(tracer, whole, hit) for hit in model_calls(whole)]
    if None in stops:
        return Refusal("its model call is made through no provider, so the bridge cannot stop it there")
    members = list({(each.provider, *each.path): each for each, _ in filter(None, stops)}.values())
    sites = {sink.site for _, sink in filter(None, stops) if sink is not None}

    def is_stop(call: Edge | Sink) -> bool:
        if isinstance(call, Sink):
            return call.site in sites
        return call.provider is not None and any(
            (each.provider, each.path) == (call.provider.info.name, [_method(call)]) for each in members
        )

    def is_bookkeeping(edge: Edge) -> bool:
        name = edge.target.name
        return edge.target.is_named and "bookkeeping" in (
            tracer.answers.get(name),
            tracer.answers.get(f"{name} (writes)"),
        )

    def called(edge: Edge) -> Member:
        assert edge.provider is not None
        return member_of(tracer.app, edge.provider.info, _method(edge))

    before = BeforeTheModel(tracer.app.project, is_stop, is_bookkeeping, called)
    root = before.pruned(whole.root)
    traced = tracer.trace_one_step(root)
    effects = effects_of(traced.hits)
    for effect in effects:
        if effect.counts and forms.form_of_kind(effect.kind, outside=effect.outside) != "read_tool":
            return Refusal(f"the {effect.kind} at {effect.chain[-1]} may run before the model is asked, or without it")
    if before.doubts:
        return Refusal(before.doubts[0])
    replay = whole.proposal.replay
    silent: dict[str, object] = {"controls": [], "approval_actions": [], "result_of": None, "result_schema": None}
    return replace(whole, root=root, hits=traced.hits, answered=whole.answered).changed(
        form="read_tool",
        why=forms.why("read_tool", effects) + "; stops before the model",
        annotations=forms.annotations_of("read_tool", effects),
        effects=effects,
        stop_at=members,
        bypass=before.bypass,
        replay=replay and replay.model_copy(update=silent),
        output_schema=DATA_SCHEMA,
        result_key=None,
        new_fields=[],
        ui=False,
        ui_kind=None,
        material=whole.proposal.material.model_copy(update={"prompts": []}),
    )


def _stop(tracer: Tracer, whole: TracedProposal, hit: Hit) -> tuple[Member, Sink | None] | None:
    """The provider's method that only asks the model, else the model's client in a provider's field."""
    frame, steps = hit.step.frame, hit.step.path()
    edges = [each for outer, inner in pairwise(steps) for each in outer.frame.edges if each.target is inner.frame]
    answered = [each for each in frame.edges if each.target.name == hit.sink.call and hit.is_answered]
    crossing = [each for each in (*edges, *answered) if each.provider and tracer.app.modules.hosts(each.provider.info)]
    last, direct = crossing[-1] if crossing else None, whole.proposal.direct_call
    if (
        last
        and last.provider
        and last.target.node
        and _is_looked_up(last)
        and last.target.name != (direct and f"{direct.provider}.{direct.method}")
    ):
        only_asks = last in answered or all(each.kind == "llm" for each in tracer.own_effects(last.target))
        member = member_of(tracer.app, last.provider.info, _method(last))
        if only_asks:
            return member.model_copy(update={"parameters": _parameter_names(last.target.node)}), None
    call = code.call_at(hit.sink.site)
    holder, *path = (syntax.dotted_name(syntax.callee(call)) or "" if call else "").split(".")
    is_a_client = holder == "this" and len(path) > 1 and hit.sink.call.rpartition(".")[2] not in ("post", "request")
    if is_a_client and isinstance(frame.this, Instance) and tracer.app.modules.hosts(frame.this.info):
        return member_of(tracer.app, frame.this.info, *path).model_copy(update={"parameters": ["request"]}), hit.sink
    return None


def _is_looked_up(edge: Edge) -> bool:
    """The bridge replaces the method on its provider, which a copy that `bind` made earlier never notices."""
    call = code.call_at(edge.site)
    if call is None or (callee := syntax.unwrapped(syntax.callee(call))).type not in syntax.ACCESSES:
        return False
    return syntax.member_name(callee) == _method(edge) and syntax.unwrapped(syntax.receiver(callee)).type != "this"


def _parameter_names(method: Node) -> list[str]:
    patterns = [each.child_by_field_name("pattern") or each for each in syntax.parameters(method)]
    names = [syntax.text(each) if each.type == "identifier" else "request" for each in patterns]
    return ["" if NAMES_A_SECRET.search(name) or name == "signal" else name for name in names]


def _method(edge: Edge) -> str:
    return edge.target.name.rpartition(".")[2]
