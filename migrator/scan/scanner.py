"""Reads a repository once, and makes its plan for any decisions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from migrator.analysis.interpreter import deep_recursion
from migrator.effects.library_index import Catalog
from migrator.effects.sinks import Sinks
from migrator.frameworks import slack_manifest
from migrator.frameworks.discovery import LOOKED_FOR, find_commands, load_application
from migrator.frameworks.listeners import Listeners
from migrator.plan.decisions import CommandDecision, Decisions, ProposalDecision
from migrator.plan.errors import DecisionError, suggestion
from migrator.plan.kept import KeptTools, in_use
from migrator.plan.metadata import describe
from migrator.plan.model import LATEST_INTERFACE, Extent, MethodMatch, Plan
from migrator.plan.offers import offer
from migrator.plan.screens import may_be_a_table
from migrator.problems import Diagnostic, InputError
from migrator.scan import answers, finishing
from migrator.scan.callers import Callers
from migrator.scan.features import Feature, FeatureFinder
from migrator.scan.inventory import Inventory
from migrator.scan.modules import TracedJob, jobs_of, modules_of
from migrator.scan.package import name_and_description
from migrator.scan.progress import progress
from migrator.scan.proposals import Proposer, TracedProposal
from migrator.scan.questions import questions_about
from migrator.scan.suggestions import is_worth_offering, suggested
from migrator.scan.variants import Decided, variants_of
from migrator.typescript import syntax
from migrator.typescript.project import Project
from migrator.typescript.schema import SchemaReader


class Scanner:
    @deep_recursion()
    def __init__(
        self,
        repo: Path,
        catalogs: Sequence[Path] = (),
        *,
        commands: Mapping[str, CommandDecision] | None = None,
        show_progress: bool = False,
    ) -> None:
        catalog = Catalog(catalogs)
        with progress(is_shown=show_progress) as report:
            project = Project.load(repo, lambda done, total: report(f"Parsing {done} of {total} files"))
            report("Following the calls")
            app, reader = load_application(project, Sinks(catalog)), SchemaReader(project)
            manifest = slack_manifest.read(project, project.diagnostics)
            found = find_commands(app, manifest, commands)
            follow = Listeners(app, found.listeners).follow
            finder = FeatureFinder(app, reader, follow)
            self._inventory = Inventory(app, finder, found.entries, manifest)
        self._unread = [*app.modules.diagnostics, *found.diagnostics, *finder.diagnostics]
        if not self._inventory.commands and not self._inventory.uncalled:
            cause = (
                f". {self._unread[0].file}:{self._unread[0].line}: {self._unread[0].message}" if self._unread else ""
            )
            raise InputError(
                f"{repo}: no commands and no use cases; looked for the commands of {LOOKED_FOR}, "
                f"for classes named *UseCase and for CQRS handlers{cause}"
            )
        self.name, self._description = name_and_description(project)
        self._proposer = Proposer(app, reader, follow, material_of=self._inventory.material_of, callers=Callers(app))

    @deep_recursion()
    def plan(self, decisions: Decisions, generated: KeptTools | None = None, *, extent: Extent = "whole") -> Plan:
        """`generated` are a plugin's tools. What lies beyond the extent is left unread."""
        given = {key: each.treat_as for key, each in decisions.calls.items() if each.treat_as}
        if extent == "interfaces" and answers.unexplained(given, decisions):
            extent = "plugin"  # whatever `generate` would refuse for want of a reason must be seen
        proposer = replace(self._proposer, answers=given, kept=in_use(decisions, generated or {}), extent=extent)
        plan = self._plan(proposer, decisions)
        old = {each.id for each in plan.proposals if each.interface < LATEST_INTERFACE}
        return self._with_offers(plan, old, proposer, decisions) if extent == "whole" and old else plan

    def search(self, query: str) -> list[MethodMatch]:
        return self._inventory.methods.search(query)

    def _plan(self, proposer: Proposer, decisions: Decisions) -> Plan:
        inventory, project, whole = self._inventory, proposer.app.project, proposer.extent == "whole"
        decided = _proposed(proposer, inventory.commands_for(decisions, proposer.kept), decisions)
        shown = [each.made.proposal for each in decided] if proposer.extent != "interfaces" else []
        lists = {each.module for each in shown if may_be_a_table(each)}
        named = [id for id in (*decisions.proposals, *proposer.kept) if not id.startswith("/")]
        decided += _proposed(
            proposer, inventory.uncalled if whole else inventory.uncalled_near(named, lists), decisions
        )
        own = [each.made for each in decided]
        jobs = list(jobs_of(proposer)) if whole else []
        taken = {each.proposal.id for each in own}
        methods = [id for id, each in decisions.proposals.items() if each.include is not None or each.variants]
        decided += _proposed(
            proposer, inventory.of_methods(id for id in methods if id in named and id not in taken), decisions
        )
        made = [each.made for each in decided]
        answers.demand_reasons(proposer, made, decisions)
        finished = finishing.finished(proposer, decided, decisions, own=len(own))
        diagnostics = [
            *project.diagnostics,
            *self._unread,
            *_unread_types(finished, proposer.reader),
            *self._stale(finished, decisions),
        ]
        plan = Plan(
            name=self.name,
            description=self._description,
            proposals=[each.made.proposal for each in finished],
            suggestions=self._suggestions(proposer, made, jobs) if whole else [],
            modules=modules_of(proposer.app, [each.made for each in finished[: len(own)]], jobs),
            questions=questions_about(proposer, made, decisions) if whole else [],
            answers=list(answers.recorded(made, decisions)),
            diagnostics=list(dict.fromkeys(diagnostics)),
        )
        describe(plan, decisions)
        return plan

    def _suggestions(self, proposer: Proposer, made: list[TracedProposal], jobs: list[TracedJob]) -> list[MethodMatch]:
        reasons, served = suggested(proposer, made, jobs), {each.proposal.usecase for each in made}
        features = self._inventory.of_methods(id for id in reasons if id not in served)
        return [
            self._inventory.methods.match(each.id, reasons[each.id]) for each in features if is_worth_offering(each)
        ]

    def _with_offers(self, plan: Plan, old: set[str], proposer: Proposer, decisions: Decisions) -> Plan:
        kept = {id: each for id, each in proposer.kept.items() if id not in old}
        try:
            latest = self._plan(replace(proposer, kept=kept, extent="plugin"), decisions)
        except DecisionError:
            return plan  # a decision fits only the interface that the tool has
        by_id = {each.id: each for each in latest.proposals}
        proposals = [
            each.model_copy(update={"offer": offer(each, by_id[each.id])}) if each.id in old & by_id.keys() else each
            for each in plan.proposals
        ]
        return plan.model_copy(update={"proposals": proposals})

    def _stale(self, decided: list[Decided], decisions: Decisions) -> Iterator[Diagnostic]:
        ids = [each.made.proposal.id for each in decided]
        proposals = [each.made.proposal for each in reversed(decided)]
        aliases = {each.command: proposal.id for proposal in proposals for each in proposal.commands}
        for key, decision in decisions.proposals.items():
            if key not in ids and not (decision.approved or "").endswith("gone"):
                methods = [] if key.startswith("/") else self._inventory.methods.by_id
                hint = suggestion(key, [*ids, *methods])
                message = f"The bot has no `{key}`. The decision about it is kept."
                if key in methods:
                    message, hint = f"`{key}` is no tool until it has `include: true`.", ""
                elif key in aliases:
                    message, hint = f"`{key}` is part of `{aliases[key]}`. Put the decision under that id.", ""
                yield Diagnostic("stale-decision", f"{message} {hint}" if hint.endswith("?") else message)


def _proposed(proposer: Proposer, features: Iterable[Feature], decisions: Decisions) -> list[Decided]:
    found = []
    for feature in features:
        decision, keys = decisions.proposals.get(feature.id, ProposalDecision()), ("proposals", feature.id)
        made = proposer.propose(feature, feature.id, decision, keys)
        found.append(Decided(made, decision, keys))
        if proposer.extent != "interfaces" or _concern_a_variant(decisions, feature.id):
            found += variants_of(proposer, made, decision)
    return found


def _concern_a_variant(decisions: Decisions, id: str) -> bool:
    own = decisions.proposals.get(id)
    is_named = any("#" in key for key in decisions.proposals)
    return is_named or bool(own and (own.variants or own.prompt or own.publish))


def _unread_types(decided: list[Decided], reader: SchemaReader) -> Iterator[Diagnostic]:
    """What could not be resolved in the types of the included tools. The other types reach no schema."""
    for each in decided:
        proposal = each.made.proposal
        if proposal.included and proposal.direct_call and (method := each.made.feature.method):
            yield from reader.diagnostics_of(reader.of_return(method.owner.file, method.node))
            for node in syntax.parameters(method.node)[: len(proposal.direct_call.parameters)]:
                yield from reader.diagnostics_of(reader.of_parameter(method.owner.file, node))
