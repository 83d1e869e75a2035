"""What the bridge needs to replay a command, and what that returns."""

from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Frame
from migrator.frameworks import conversations
from migrator.nest.application import Application
from migrator.plan.model import Control, Interface, JsonSchema, Member, Modal, Replay
from migrator.scan import caller_checks, conversation, first_interface
from migrator.scan.binding import Evidence
from migrator.scan.catches import apologised_for
from migrator.scan.handler_slice import HandlerSlice, slice_of
from migrator.scan.unawaited import speaks_later


def replay_of(evidence: Evidence, interface: Interface, template: str | None, modal: Modal | None) -> Replay:
    branch, traced = evidence.feature.branch, evidence.traced
    assert branch is not None and traced is not None
    entry, (command, *path) = branch.entry, branch.command.split(" ")
    controls = evidence.conversation.controls
    approvals = [each.id for each in controls if each.kind == "button" and each.changes and each.id != "*"]
    if interface == 1:
        approvals = first_interface.approval_actions(branch, traced)
        controls = [each.model_copy(update={"changes": True}) if each.id in approvals else each for each in controls]
    return Replay(
        framework=entry.framework,
        adapter=entry.origin.adapter or "",
        signs_requests=entry.origin.signs_requests,
        handler=entry.declared_handler,
        handler_parameters=list(entry.declared_parameters),
        pattern=entry.pattern,
        interaction_route=entry.interaction_route,
        needs_name=conversations.CALLERS_NAME in branch.context.typed.reads,
        command=command,
        words=[*path, *branch.words],
        refused_words=sorted(branch.refused),
        template=template,
        route=entry.route,
        approval_actions=approvals,
        modal=modal,
        controls=controls,
        result_of=_watched(evidence),
    )


def with_behaviour(replay: Replay, evidence: Evidence) -> Replay:
    """With what only the bridge needs to know: how the handler takes a name, how it fails, and when it is done."""
    branch, app = evidence.feature.branch, evidence.tracer.app
    assert branch is not None
    return replay.model_copy(
        update={
            "controls": [_with_its_ending(each, evidence) for each in replay.controls],
            "mentions": branch.entry.options is None and conversation.parses_mentions(app.project, branch),
            "fails_with": [] if evidence.feature.method else _failing(app, branch.context.root, branch.handler_slice),
            "speaks_later": speaks_later(evidence.root or branch.context.root),
        }
    )


def typed_result(evidence: Evidence) -> JsonSchema | None:
    """What the reply shows of the use case's result. Where that may depend on who asks, nothing."""
    feature = evidence.feature
    assert feature.branch is not None
    if feature.call is None or _watched(evidence) is None:
        return None
    later = [test for test in feature.branch.handler_slice.tests if test not in feature.call.after]
    if caller_checks.among(later, feature.branch) or (schema := evidence.shown.schema) is None:
        return None
    is_plain = "properties" not in schema and "items" not in schema and "anyOf" not in schema
    return None if is_plain and (not feature.is_use_case or schema.get("type") == "null") else schema


def member_of(app: Application, provider: ClassInfo, *path: str) -> Member:
    module = next((each.name for each in app.modules.hosts(provider)), None)
    return Member(provider=provider.name, path=list(path), module=module)


def _with_its_ending(control: Control, evidence: Evidence) -> Control:
    app, listeners = evidence.tracer.app, evidence.conversation.listeners.get((control.kind, control.id), [])
    failing = [each for frame in listeners for each in _failing(app, frame, slice_of(frame, lambda *_: False))]
    distinct = {(each.provider, *each.path): each for each in failing}
    return control.model_copy(
        update={"fails_with": list(distinct.values()), "speaks_later": any(map(speaks_later, listeners))}
    )


def _failing(app: Application, root: Frame, handler_slice: HandlerSlice) -> list[Member]:
    calls = apologised_for(app.interpreter, root, handler_slice)
    return [member_of(app, call.provider, call.method) for call in calls if app.modules.hosts(call.provider)]


def _watched(evidence: Evidence) -> Member | None:
    """The method whose error is the command's failure. It is not, where the handler makes an answer of the error."""
    method, app = evidence.feature.method, evidence.tracer.app
    if method is None or not app.modules.hosts(method.provider) or any(each.recovers for each in evidence.catches):
        return None
    return member_of(app, method.provider, method.method)
