"""The user's answers about calls: which need a reason, and which proposals rest on each."""

from collections.abc import Iterable, Iterator

from migrator.effects.trace import trace
from migrator.plan import forms
from migrator.plan.decisions import Decisions
from migrator.plan.errors import DecisionError
from migrator.plan.model import Answer
from migrator.scan.proposals import TracedProposal
from migrator.scan.tracer import Tracer


def recorded(made: list[TracedProposal], decisions: Decisions) -> Iterator[Answer]:
    for key, call in decisions.calls.items():
        if call.treat_as is not None:
            softens = forms.form_of_kind(call.treat_as, outside=False) != "action"
            ids = [each.proposal.id for each in made if softens and key in each.answered]
            yield Answer(id=key, treat_as=call.treat_as, reason=call.reason or "", softens=ids)


def unexplained(keys: Iterable[str], decisions: Decisions) -> list[str]:
    return [key for key in keys if not (decisions.calls[key].reason or "").strip()]


def demand_reasons(tracer: Tracer, made: list[TracedProposal], decisions: Decisions) -> None:
    bare = unexplained(tracer.answers, decisions)
    explained = {key: answer for key, answer in tracer.answers.items() if key not in bare}
    for each in [each for each in made if bare and not each.proposal.id.endswith(("#data", "#skill"))]:
        traced = trace(each.root, explained, tracer.follow)
        if forms.looks_safer(each.proposal.form, tracer.form_of(traced)):
            key = next((key for key in bare if key in each.answered), bare[0])
            message = f"This answer makes {each.proposal.id} look safer than its evidence, so it needs a `reason`."
            raise DecisionError(message, "calls", key, "reason")
