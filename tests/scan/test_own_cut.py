"""office-bot as its own-cut.yaml cuts it: methods as tools, dates, narrowed inputs, transitions and data tools."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from migrator.generate import project
from migrator.plan.approvals import tools_of
from migrator.plan.decisions import Decisions
from migrator.plan.decisions_file import DecisionsFile
from migrator.plan.errors import DecisionError
from migrator.review.approval import facts_of
from migrator.review.drift import drift
from migrator.review.lints import lint
from migrator.scan import Scanner
from tests.bridge.bots import DEVELOPER, call, generate, refusal, running
from tests.bridge.processes import FIXTURES
from tests.scan.desk import by_id

OFFICE_BOT = FIXTURES / "office-bot"
OWN_CUT = DecisionsFile.load(OFFICE_BOT / "own-cut.yaml")


@pytest.fixture(scope="module")
def scanner():
    return Scanner(OFFICE_BOT)


def method(scanner, id, **decision):
    decisions = Decisions.model_validate({"version": 1, "proposals": {id: {"include": True, **decision}}})
    return by_id(scanner.plan(decisions, extent="plugin"))[id]


def test_methods_are_suggested_and_can_be_searched_for(scanner):
    suggestions = {each.id: each.why for each in scanner.plan(Decisions(version=1)).suggestions}
    assert (suggestions["SlackMessenger.post"], suggestions["LoanDigest.share"]) == (
        "it sends a message",
        "it runs on a schedule",
    )
    assert [each.id for each in scanner.search("loans latest")] == ["LoansService.latestOf", "LoansService.update"]
    assert scanner.search("LoansListener answer") == []


def test_a_method_learns_from_its_callers(scanner):
    lend = method(scanner, "LoansService.lend")
    properties = lend.input_schema["properties"]
    assert (list(properties), properties["item"]["minLength"], properties["due"]["format"]) == (
        ["item", "borrower", "due"],
        1,
        "date",
    )
    assert [(each.name, each.zone) for each in lend.arguments if each.computed == "today"] == [
        ("today", "Europe/Lisbon")
    ]
    assert "today" in method(scanner, "LoansService.lend", computed={"today": "input"}).input_schema["required"]


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ({"computed": {"today": {"today": "Europe/Lisboa"}}}, "Did you mean `Europe/Lisbon`"),
        ({"computed": {"status": "now"}}, "is no Date"),
        ({"computed": {"tody": "now"}}, "Did you mean `today`"),
        ({"schema": {"ref": {"minLength": 0}}}, "It can only narrow"),
        ({"schema": {"status": {"enum": ["stolen"]}}}, "It can only narrow"),
        ({"schema": {"ref": {"minLenght": 2}}}, "Did you mean `minLength`"),
        ({"schema": {"ref": {"maxLength": "long"}}}, "cannot be that"),
        ({"schema": {"ref": {"pattern": "("}}}, "no regular expression"),
        ({"schema": {"ref": {"maxLength": 0}}}, "No value"),
        ({"schema": {"today": {"description": "A day."}}}, "is no input"),
        ({"columns": {"ref": "lender"}}, "No included tool lists records with a `lender`"),
        ({"prompt": "DIGEST_PROMPT"}, "is no skill"),
        ({"form": "skill", "reason": "a test", "prompt": "NO_PROMPT"}, "`NO_PROMPT` is no function"),
        ({"form": "skill", "reason": "a test", "publish": "/task list"}, "no included tool that changes"),
    ],
)
def test_a_decision_that_does_not_fit_says_why(scanner, decision, message):
    with pytest.raises(DecisionError, match=message):
        method(scanner, "LoansService.update", **decision)


def test_reading_only_what_is_included_writes_the_same_plugin(scanner, tmp_path):
    whole, part = (scanner.plan(OWN_CUT.decisions, extent=each) for each in ("whole", "plugin"))
    assert (whole.tools, whole.skills) == (part.tools, part.skills)
    project.generate(part, tmp_path)
    skill = (tmp_path / "skills/loans-digest/SKILL.md").read_text()
    assert [word for word in ("`loans_digest_data`", "Blame nobody", "`office_post`") if word not in skill] == []
    assert '"ref": "borrower"' in (tmp_path / "ui/loans_list.html").read_text().replace('":"', '": "')


@pytest.mark.parametrize("decisions", [OWN_CUT.decisions, Decisions(version=1)])
def test_reading_only_the_interfaces_checks_the_same(scanner, decisions):
    whole, part = (scanner.plan(decisions, extent=each) for each in ("whole", "interfaces"))
    assert len(part.proposals) < len(whole.proposals)
    assert [(each.description, facts_of(each)) for each in (*tools_of(part), *part.skills)] == [
        (each.description, facts_of(each)) for each in (*tools_of(whole), *whole.skills)
    ]
    assert (drift(part, decisions), lint(part)) == (drift(whole, decisions), lint(whole))


@pytest.mark.anyio
async def test_the_cut_runs(tmp_path):
    cut = generate("office-bot", tmp_path, OWN_CUT.text[OWN_CUT.text.index("proposals:") :])
    today = datetime.now(ZoneInfo("Europe/Lisbon")).date().isoformat()
    with running(cut) as bot:
        async with bot.client(DEVELOPER) as client:
            lent = {"item": "the beamer", "borrower": "Cleo"}
            assert "due" in await refusal(client, "loans_lend", **lent, due="2027-13-45")
            loan = await call(client, "loans_lend", **lent, due="2027-03-01")
            assert (loan["dueOn"], loan["changedOn"] >= today) == ("2027-03-01", True)

            data = (await call(client, "loans_digest_data"))["model_input"]
            assert data["input"] == "the beamer: Cleo, due 2027-03-01"
            await call(client, "task_add", title="Book the venue")
            assert "weekly report" in (await call(client, bot.tool("/weekly#data")))["model_input"]["instructions"]
            assert (bot.api.requests, bot.platforms.slack.received("chat.postMessage")) == ([], [])
            await call(client, "office_post", channel="#general", text="The beamer is with Cleo.")
            assert [each["text"] for each in bot.platforms.slack.received("chat.postMessage")] == [
                "The beamer is with Cleo."
            ]

            assert "ref" in await refusal(client, "loans_update", ref="", status="returned")
            assert (await call(client, "loans_update", ref="Cleo", status="returned"))["status"] == "returned"
            assert "That status is final" in await refusal(client, "loans_update", ref="Cleo", status="lost")
