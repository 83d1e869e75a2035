"""Each module's form, and the background jobs that stay in it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from migrator.analysis import instances
from migrator.analysis.classes import ClassInfo
from migrator.analysis.graph import Frame
from migrator.analysis.values import Func
from migrator.effects.trace import Hit
from migrator.nest.application import Application
from migrator.nest.messaging import Consumer
from migrator.nest.modules import NestModule
from migrator.plan import forms
from migrator.plan.model import Form, Job, Module
from migrator.scan import usecases
from migrator.scan.proposals import TracedProposal
from migrator.scan.tracer import Tracer
from migrator.scan.usecases import Method
from migrator.typescript import syntax


class TracedJob(NamedTuple):
    job: Job
    host: ClassInfo
    root: Frame
    hits: list[Hit]
    method: Method | None  # where it can be called as it is, with no arguments


def jobs_of(tracer: Tracer) -> Iterator[TracedJob]:
    app = tracer.app
    for kind, consumers in (("cron", app.cron_jobs()), ("queue", app.messaging.queue_consumers)):
        for consumer in [each for each in consumers if app.modules.hosts(each.info)]:
            info, traced = consumer.info, tracer.trace(root := _run(app, consumer))
            name, form = f"{info.name}.{consumer.method}", tracer.form_of(traced)
            job = Job.model_validate(
                {"name": name, "kind": kind, "form": form, "file": info.file.path, "line": consumer.line}
            )
            plain = [
                each for each in usecases.public_methods(info) if kind == "cron" and not syntax.parameters(each.node)
            ]
            yield TracedJob(job, info, root, traced.hits, next((each for each in plain if each.name == name), None))


def modules_of(app: Application, made: list[TracedProposal], jobs: list[TracedJob]) -> list[Module]:
    found: dict[NestModule, list[Form]] = defaultdict(list)
    for each in [each for each in made if each.proposal.variant_of is None]:
        feature = each.feature
        classes: list[ClassInfo | None] = [feature.method.provider] if feature.method else []
        classes += [feature.branch.entry.handler.host] if feature.branch else []
        for module in [module for info in classes for module in app.modules.hosts(info)]:
            found[module].append(each.proposal.form)
    own: dict[NestModule, list[Job]] = defaultdict(list)
    for traced in jobs:
        for module in app.modules.hosts(traced.host):
            own[module].append(traced.job)
    return [
        Module(
            name=module.name,
            path=posixpath.dirname(module.info.file.path) or ".",
            form=forms.strongest([*found[module], *[job.form for job in own[module]]]),
            jobs=own[module],
        )
        for module in sorted(app.modules.all.values(), key=lambda module: (module.info.file.path, module.name))
    ]


def _run(app: Application, consumer: Consumer) -> Frame:
    info = consumer.info
    scope = app.interpreter.top_scope(info.file)
    function = instances.member(info.singleton, consumer.method, scope, info.node)
    return app.interpreter.read(function, None) if isinstance(function, Func) else scope.frame
