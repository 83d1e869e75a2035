"""The Plan: what `scan --json` prints, and all that review, generate and evaluate know of a bot.

Paths are relative to the repository, with forward slashes. Every string may come from the scanned code.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from migrator.problems import Diagnostic

JsonSchema = dict[str, Any]
Form = Literal["skill", "read_tool", "write_tool", "action"]
EffectKind = Literal["read", "fetch", "write", "delete", "send", "llm", "exec", "unknown"]
Role = Literal["main", "after_approval", "on_error", "bookkeeping"]
Treatment = Literal["bookkeeping", "pure", EffectKind]
Binding = Literal["usecase", "replay", "stub"]
Confirm = Literal["server", "host", "none"]
CallerField = Literal["user", "team", "channel"]
Platform = Literal["slack", "discord", "telegram"]
Language = Literal["en", "ko"]
Interface = Literal[1, 2]
"""Which rules make a tool's name, inputs and result. A tool that is in use keeps its own; see plan/kept.py."""
Extent = Literal["whole", "plugin", "interfaces"]
"""How much of a plan is worked out.

A plugin needs no jobs, no questions, and no left-out use case that bears on nothing. To compare interfaces and effects
with approvals also needs no tables, no variant that is not decided on, and nothing that only the bridge reads.
"""

LATEST_INTERFACE: Interface = 2
FORMS_WEAKEST_FIRST: tuple[Form, ...] = ("skill", "read_tool", "write_tool", "action")
GIVES_UP: dict[Form, str] = {
    "action": "running unattended: it needs confirmation",
    "write_tool": "nothing, but the server must validate the change",
    "skill": "live data, authentication and server-side checks",
    "read_tool": "a screen",
}

_ADAPTERS = {"nestjs-slack-bolt": "bolt", "slack-controller": "controller", "nestjs-telegraf": "telegraf"}
"""For a stored plan that names no adapter."""


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Command(Record):
    platform: Platform
    command: str  # as typed, subcommands included: "/leave cancel"
    file: str
    line: int
    framework: str = "bolt"


class Effect(Record):
    kind: EffectKind
    target: str  # the system: "github", "prisma", "redis"
    role: Role = "main"
    chain: list[str] = []  # "path:line", from the handler to the sink
    through: list[str] = []  # the function that each link of the chain lies in
    call: str = ""  # the sink: "issues.createComment"
    subject: str | None = None  # the table, model or entity, where the code names one
    recipients: list[str] = []  # the channels or chats that a message goes to, if the code spells out every one
    outside: bool = False  # it happens in another system, as a delete may
    irreversible: bool = False
    overwrites: bool = False  # a write that replaces what the user cannot get back
    open_address: bool = False  # a fetch whose address comes from the input
    optional: bool = False  # reached only through an @Optional() dependency

    @property
    def counts(self) -> bool:
        return self.role in ("main", "after_approval")


class Argument(Record):
    name: str  # as the source declares it
    source: Literal["input", "identity", "fixed", "computed"]
    required: bool = True
    description: str = ""
    key: str | None = None  # input: its property in the input schema
    caller_field: CallerField | None = None  # identity
    value: Any = None  # fixed
    value_schema: JsonSchema = {}  # pinned, or a day: the schema of what the bot takes
    computed: Literal["now", "today", "lookup"] | None = None
    zone: str | None = None  # today: the time zone; without one, the bot's own
    prefix: str = ""  # in a template: typed before it, when it is given
    pinned: bool = False  # fixed by a decision
    option_type: str | None = None  # a declared Discord option: string, integer, number, boolean, user, member, ...


class Slot(Record):
    """One value in a use case's call: an argument, an object of slots, or, with neither, `undefined`."""

    argument: str | None = None
    fields: dict[str, "Slot"] | None = None


class DirectCall(Record):
    provider: str  # the class's name
    method: str
    module: str | None = None
    parameters: list[Slot] = []


class Member(Record):
    """A function reached from a provider: by the path ["execute"], or ["openai", "chat", "completions", "create"]."""

    provider: str  # the concrete class's name
    path: list[str]
    module: str | None = None
    parameters: list[str] = []  # in `stop_at`: a name for each argument to return; "" leaves one out


class Control(Record):
    """Something that the bot may show, in any later step of the command, for the person to answer."""

    kind: Literal["button", "menu", "form", "text"]
    id: str  # an action id, custom id, callback data, or the id of a modal or a scene; a final * matches any ending
    changes: bool  # answering it may change something. If several match an id, one that changes wins
    effects: list[Effect] = []  # of answering it
    fails_with: list[Member] = []  # as in Replay, for its listener
    speaks_later: bool = False


class ModalField(Record):
    argument: str  # the input or pinned argument that fills it in
    id: str  # its action id or custom id
    block: str | None = None  # Slack's block id, where known


class Modal(Record):
    """The form that the command opens, which the same call submits."""

    id: str  # its callback id or custom id; a final * matches any ending
    fields: list[ModalField] = []


class Bypass(Record):
    """A bookkeeping wrapper, such as a run ledger. Only the closure that it is given runs, so it records nothing."""

    member: Member
    argument: int | None = None  # the closure, or what holds it. None: it takes none, and gives an empty object
    field: str | None = None
    functions: list[str] = []  # the closure is called with an object of these, which do nothing


class Replay(Record):
    framework: str
    adapter: str = Field(default_factory=lambda given: _ADAPTERS.get(given["framework"], given["framework"]))
    signs_requests: bool = False  # the adapter needs the secret with which the platform signs
    handler: str | None = None  # "Class.method", of a command that only the decisions name
    handler_parameters: list[str] = []  # what that method is given
    pattern: str | None = None  # the regular expression by which it is registered
    needs_name: bool = False  # the handler reads the caller's name
    interaction_route: str | None = None  # a controller's path for buttons and modals, if it is not `route`
    command: str  # as registered: "/leave"
    words: list[str] = []  # the subcommand: put before the text, or Discord's group and subcommand
    refused_words: list[str] = []  # first words of the text that would select a sibling; "" is an empty text
    template: str | None = None  # "{start} {end}", naming arguments; without one, `text` or the declared options
    route: str | None = None  # slack-controller: the path, global prefix included
    approval_actions: list[str] = []  # action ids of the bot's own buttons that a reply may carry
    modal: Modal | None = None
    controls: list[Control] = []
    mentions: bool = False  # @name and #channel in the text become the platform's mentions
    result_of: Member | None = None  # the use case behind it: if that throws, the call is an error
    fails_with: list[Member] = []  # other methods whose error the handler only apologises for
    speaks_later: bool = False  # the handler leaves work running that sends a message
    result_schema: JsonSchema | None = None  # its result as an object, where the tool returns it
    answers: Literal["reading", "changing"] | None = None  # of a companion tool: which controls it answers


class Guard(Record):
    """Something that protects a command in the bot."""

    name: str  # as the source names it: "AdminGuard", "assertOwner", "ManageGuild"
    kind: Literal["guard", "role", "middleware", "permission", "check"]
    file: str
    line: int
    requires: list[str] = []  # the roles or permissions that it names
    kept: bool = False  # the binding runs this very guard on real data


class Annotations(Record):
    readOnlyHint: bool
    destructiveHint: bool
    openWorldHint: bool
    idempotentHint: bool = False


class Placeholder(Record):
    """What the bot fills into a prompt."""

    name: str
    code: list[str] = []  # the expression that gives it, then the definitions of the names in that
    sources: list[str] = []  # "input", or an effect's kind and system: "read files"


class Prompt(Record):
    """A text that the bot gives to a model. What is filled in at run time stands as `{name}`."""

    name: str
    text: str
    file: str
    line: int
    when: list[str] = []  # the conditions, as code, under which the bot uses it
    step: int = 0  # which of the bot's model calls it belongs to
    placeholders: list[Placeholder] = []


class Material(Record):
    """The bot's own words about a proposal, from which its metadata, golden prompts and skill are made."""

    handler: str | None = None  # "LeaveHandler.cancel"
    handler_module: str | None = None
    calls: list[str] = []  # provider methods that the handler calls directly, the use case first
    declared: str | None = None  # the description in a decorator, a command table or the Slack manifest
    docs: list[str] = []  # doc comments of the handler, the use case and its class
    usage: list[str] = []  # lines in the bot's strings that show the command being typed
    prompts: list[Prompt] = []


class Proposal(Record):
    id: str
    name: str = ""
    title: str = ""
    description: str = ""
    domain: str = ""  # the first part of the name and of the scope
    form: Form
    why: str = ""
    ui: bool = False
    ui_kind: Literal["table", "form"] | None = None
    included: bool = True
    variant_of: str | None = None
    module: str | None = None
    file: str = ""  # the TypeScript to port
    line: int = 1
    commands: list[Command] = []
    usecase: str | None = None
    arguments: list[Argument] = []
    input_schema: JsonSchema = {"type": "object", "properties": {}, "additionalProperties": False}
    output_schema: JsonSchema = {"type": "object"}
    result_key: str | None = None  # a use case's result that is no object stands under this property
    annotations: Annotations
    confirm: Confirm = "none"
    effects: list[Effect] = []
    guards: list[Guard] = []
    binding: Binding = "stub"
    binding_why: str = ""
    direct_call: DirectCall | None = None  # with the usecase binding
    replay: Replay | None = None  # with the replay binding
    stop_at: list[Member] = []  # of a data tool: the model calls, whose input it returns instead of making them
    bypass: list[Bypass] = []  # of a data tool
    material: Material = Material()
    interface: Interface = LATEST_INTERFACE
    kept_name: str | None = None  # the name under which it was approved or generated
    kept_domain: str | None = None  # of the scope that its callers were granted
    kept_needs: list[CallerField] | None = None  # of a ported tool: what a caller must have, whatever its arguments
    columns: dict[str, str] = {}  # by key of an input: the column of a table's row that fills it in
    transitions: dict[str, list[str]] = {}  # the bot's own table: each status, and those that may follow it
    checks_transitions: bool = False  # the code that the tool runs consults that table
    new_fields: list[str] = []  # of the result: those that the command's reply does not show
    offer: list[str] = []  # what the latest interface would change
    data_tool: str | None = None  # of a skill: the id of the tool that gives it its data
    publish_tools: list[str] = []  # of a skill: the ids of the tools that can publish its result
    softened: str | None = None  # the user's reason for a decision that makes it look safer than its evidence

    @property
    def scope(self) -> str:
        return f"{self.domain}:{'read' if self.annotations.readOnlyHint else 'write'}"

    @property
    def needs(self) -> tuple[CallerField, ...]:
        """What a caller must have."""
        used = {each.caller_field for each in self.arguments if each.caller_field}
        return tuple(sorted(used if self.kept_needs is None else self.kept_needs))

    @property
    def gives_up(self) -> str:
        return "nothing" if self.form == "read_tool" and self.ui else GIVES_UP[self.form]


class Job(Record):
    """Background work, which stays in Nest."""

    name: str
    kind: Literal["cron", "queue"]
    form: Form
    file: str
    line: int


class Module(Record):
    name: str
    path: str
    form: Form | None = None
    jobs: list[Job] = []


class Choice(Record):
    label: str
    treat_as: Treatment | None = None  # None: the analysis is right as it stands
    changes: dict[str, Form] = {}  # proposal id: the form that it would get


class Question(Record):
    id: str  # for `call`, the key under `calls:`; otherwise the id of a proposal
    kind: Literal["call", "identity", "command_name"] = "call"
    text: str
    file: str
    line: int
    proposals: list[str] = []
    choices: list[Choice] = []  # the likeliest first
    deferred: bool = False  # it concerns only proposals that are left out


class Answer(Record):
    """What the user said under `calls:`."""

    id: str
    treat_as: Treatment
    reason: str = ""
    softens: list[str] = []  # the proposals whose evidence it sets aside or replaces


class MethodMatch(Record):
    """A provider's public method, which `include: true` under its id makes a tool."""

    id: str
    module: str
    file: str
    line: int
    signature: str
    doc: str = ""
    why: str = ""  # where it is suggested


class Plan(Record):
    version: Literal[1] = 1
    name: str  # the bot's, as a slug: "office-bot"
    description: str = ""
    instructions: str = ""  # for the server
    language: Language = "en"
    proposals: list[Proposal] = []
    suggestions: list[MethodMatch] = []  # methods that are no proposals, but may be worth including
    modules: list[Module] = []
    questions: list[Question] = []
    answers: list[Answer] = []
    diagnostics: list[Diagnostic] = []

    @property
    def tools(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals if proposal.included and proposal.form != "skill"]

    @property
    def skills(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals if proposal.included and proposal.form == "skill"]
