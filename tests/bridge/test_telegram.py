"""Conversations with a Telegram bot, on plain Telegraf and on grammY."""

import base64

import pytest

from migrator.plan.model import Control
from migrator.runtime.declarations import Caller, DomainError, OutcomeUnknown
from tests import plans
from tests.bridge.chat import booted, control, texts
from tests.bridge.workshop import replayed

pytestmark = pytest.mark.anyio

LIBRARIES = ["telegraf", "grammy"]
BUTTONS = [Control(kind="button", id="page:*", changes=False), Control(kind="button", id="uproot", changes=True)]
COMMANDS = {"beds": {"controls": BUTTONS}, "plan": {}, "break": {}, "echo": {"pattern": r"^\/echo (.+)"}}
COMMANDS |= {"notice": {}, "tell": {}, "sow": {"controls": [Control(kind="text", id="sowing", changes=True)]}}
PLAN = plans.plan(
    *(
        replayed(f"{library}_{name}", library, command=f"/{name}", **replay)
        for library in LIBRARIES
        for name, replay in COMMANDS.items()
    ),
)


@pytest.fixture(scope="module")
def greenhouse(tmp_path_factory):
    with booted("greenhouse", PLAN, tmp_path_factory.mktemp("greenhouse")) as greenhouse:
        yield greenhouse


@pytest.fixture
def ada(greenhouse):
    telegram = greenhouse.app.platforms.telegram
    earlier = len(telegram.requests)
    yield Caller(telegram.workspace.user("ada").id)
    methods = {each.method for each in telegram.requests[earlier:]}
    assert methods <= {"getMe", "getChat", "getChatMember", "getUpdates", "deleteWebhook"}


@pytest.fixture
def run(greenhouse, ada):
    return lambda name, **arguments: greenhouse.run(name, ada, **arguments)


@pytest.mark.parametrize("library", LIBRARIES)
async def test_buttons_turn_pages_and_are_approved(run, library):
    first = await run(f"{library}_beds")
    assert texts(first) == ["Bed 1 of ada"]
    following = control(first, "Next")
    second = await run(following["tool"], handle=following["handle"])
    assert texts(second) == ["Bed 2"]
    assert texts(await run(f"{library}_beds_approve", handle=second["approvals"][0]["handle"])) == ["Uprooted"]


@pytest.mark.parametrize("library", LIBRARIES)
async def test_a_file_reaches_the_caller(greenhouse, ada, library):
    result = await greenhouse.result(f"{library}_plan", ada)
    assert result.text == "The plan.\n(Attached: plan.txt)"
    assert [base64.b64decode(file.base64) for file in result.files] == [b"kale"]


@pytest.mark.parametrize("library", LIBRARIES)
async def test_a_text_reaches_its_own_handler_or_none(run, library):
    assert texts(await run(f"{library}_echo", text="hello")) == ["hello"]
    for name in ("beds", "echo"):
        with pytest.raises(DomainError, match="another handler"):
            await run(f"{library}_{name}", text="burn it all")


@pytest.mark.parametrize("library", LIBRARIES)
async def test_an_error_fails_the_call(run, library):
    with pytest.raises(OutcomeUnknown, match="internal error"):
        await run(f"{library}_break")


@pytest.mark.parametrize("library", LIBRARIES)
async def test_a_copy_to_the_caller_is_a_reply_and_the_command_cannot_be_forwarded(run, library):
    assert "forwarded message" in texts(await run(f"{library}_notice"))[0]
    with pytest.raises(OutcomeUnknown, match="It was not sent"):
        await run(f"{library}_tell")


async def answer(run, result, text):
    question = control(result, "Your answer")
    return await run(question["tool"], handle=question["handle"], text=text)


@pytest.mark.parametrize("library", LIBRARIES)
async def test_a_scene_is_answered_step_by_step(run, library):
    asked = await run(f"{library}_sow")
    assert [option["value"] for option in control(asked, "Your answer")["options"]] == ["Kale", "Leek"]
    with pytest.raises(DomainError, match="cannot be a command"):
        await answer(run, asked, "/break")
    again = await answer(run, asked, "burn it all")
    assert texts(again) == ["Too long"]
    assert await answer(run, await answer(run, again, "Kale"), "3") == {"replies": [{"text": "Sowed 3 Kale"}]}


@pytest.mark.parametrize("library", LIBRARIES)
async def test_a_scene_that_a_tool_left_unanswered_does_not_block_the_next(run, library):
    asked = await run(f"{library}_sow")
    assert texts(await run(f"{library}_beds")) == ["Bed 1 of ada"]
    with pytest.raises(DomainError, match="That dialogue has ended"):
        await answer(run, asked, "Kale")


async def test_a_conversation_that_the_user_is_in_is_left_alone(greenhouse):
    telegram = greenhouse.app.platforms.telegram
    ben = Caller(telegram.workspace.user("ben").id)
    await greenhouse.run("grammy_sow", ben)
    for text in ("Kale", "3", "/sow"):
        telegram.type_command("ben", text)
    with pytest.raises(DomainError, match="end their dialogue"):
        await greenhouse.run("grammy_beds", ben)
    for text in ("Leek", "2"):
        telegram.type_command("ben", text)
    assert [body["text"] for body in telegram.received("sendMessage")][-1] == "Sowed 2 Leek"


async def test_a_role_in_the_group_is_telegrams(greenhouse):
    group = greenhouse.app.platforms.telegram.workspace
    assert "administrator" in await greenhouse.permissions(Caller(group.caller.id, group.id))
    assert "administrator" not in await greenhouse.permissions(Caller(group.user("ben").id, group.id))
