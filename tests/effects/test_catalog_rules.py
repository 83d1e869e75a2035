"""What the built-in catalog says about calls, library by library."""

import tomllib
from pathlib import Path

import pytest

from migrator.effects.library_index import BUILT_IN, Catalog, checked_library

CATALOG = Catalog()
MOSTLY_PURE = {
    "bluebird",
    "dotenv",
    "jimp",
    "mathjs",
    *("events", "rxjs", "sharp", "v8", "process", "neverthrow", "cheerio", "express"),
    *("@nestjs/common", "@nestjs/terminus", "@nestjs/event-emitter", "@huggingface/transformers"),
}
CALLS = {
    package: {
        path.replace("new:", "new ").replace("set:", "set "): effect
        for effect, paths in effects.items()
        for path in paths.split()
    }
    for package, effects in tomllib.loads(Path(__file__).with_name("catalog_calls.toml").read_text("utf-8")).items()
}


def rule_of(package, path):
    return CATALOG.rule(CATALOG.library(package), path)


@pytest.mark.parametrize("package", CALLS)
def test_calls_have_their_effect(package):
    assert {path: getattr(rule_of(package, path), "effect", "none") for path in CALLS[package]} == CALLS[package]


@pytest.mark.parametrize("file", sorted(BUILT_IN.glob("*.toml")), ids=lambda file: file.stem)
def test_each_rule_has_a_call_that_it_takes_and_each_library_one_that_none_takes(file):
    library = checked_library(file)
    taken = [rule_of(name, path) for name in CALLS if CATALOG.library(name) == library for path in CALLS[name]]
    assert [rule.calls for rule in library.rules if rule not in taken] == []
    assert None in taken or not library.rules


@pytest.mark.parametrize(
    ("package", "path", "key", "value"),
    [
        ("@slack/web-api", "WebClient.chat.postMessage", "recipient", ("0.channel",)),
        ("@slack/web-api", "WebClient.chat.postEphemeral", "recipient", ("0.user",)),
        ("telegraf", "Context.telegram.sendPhoto", "recipient", ("0",)),
        ("discord.js", "TextChannel.send", "irreversible", True),
        ("discord.js", "GuildMember.roles.add", "irreversible", False),
        ("discord.js", "CommandInteraction.fetchReply", "returns", "Reply"),
        ("discord.js", "InteractionCollector.on", "callback", "MessageComponentInteraction"),
        ("resend", "Resend.emails.send", "irreversible", True),
        ("@prisma/client", "PrismaClient.$transaction", "callback", "PrismaClient"),
        ("@prisma/client", "PrismaClient.note.create", "subject", -2),
        ("typeorm", "DataSource.transaction", "callback", "EntityManager"),
        ("axios", "default.delete", "verb", ("DELETE",)),
        ("axios", "default.create", "returns", "AxiosInstance"),
    ],
)
def test_rules_carry_their_details(package, path, key, value):
    assert getattr(rule_of(package, path), key) == value


@pytest.mark.parametrize(
    ("package", "path"),
    [
        ("mongoose", "Model.findOne"),
        ("typeorm", "Repository.findOne"),
        ("sequelize", "Model.findByPk"),
        ("@mikro-orm/core", "EntityManager.findOne"),
        ("discord.js", "Guild.members.fetch"),
        ("firebase-admin", "Firestore.collection.get"),
        ("ioredis", "Redis.multi.get"),
        ("bull", "Queue.getJob"),
        ("google-spreadsheet", "GoogleSpreadsheetWorksheet.getRows"),
    ],
)
def test_a_result_that_can_still_change_something_is_not_plain_data(package, path):
    assert rule_of(package, path).returns != "data"


@pytest.mark.parametrize(
    ("name", "path", "effect"),
    [
        ("fetch", "fetch", "http"),
        ("process", "process.kill", "exec"),
        ("eval", "eval", "exec"),
        ("Function", "new Function", "exec"),
        ("Bun", "Bun.write", "write"),
        ("WebSocket", "WebSocket.send", "send"),
    ],
)
def test_globals(name, path, effect):
    assert CATALOG.rule(CATALOG.global_library(name), path).effect == effect


@pytest.mark.parametrize("package", ["lodash", "node:path", "dayjs/plugin/utc", "@sentry/node", "@nestjs/common"])
def test_packages_without_effects(package):
    assert CATALOG.library(package).default == "pure"


@pytest.mark.parametrize("package", sorted(CALLS.keys() - MOSTLY_PURE))
def test_a_call_that_a_library_with_effects_does_not_list_is_unknown(package):
    assert CATALOG.library(package).default == "unknown"
