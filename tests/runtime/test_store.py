import sqlite3
import threading
from contextlib import closing

import anyio
import pytest
import redis

from migrator.runtime.settings import Settings
from migrator.runtime.store import SqliteStore, open_store
from tests.runtime.desk import Recorder, desk
from tests.runtime.harness import ONE, client_of, endings, local_env, redis_server, text_of, together

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["sqlite", "redis"])
async def stores(request, tmp_path):
    """Two replicas of one server, and another server in the same place."""
    with redis_server(tmp_path) as url:
        settings = Settings("desk", local_env(tmp_path, MCP_REDIS_URL=url if request.param == "redis" else ""))
        opened = [open_store(name, settings) for name in ("desk", "desk", "other")]
        yield opened
        for store in opened:
            await store.close()


async def test_one_of_many_swaps_wins(stores):
    one, twin, other = stores
    assert sum(await together([store.swap("k", None, "1") for store in (one, twin) * 5])) == 1
    assert (await twin.get("k"), await other.get("k")) == ("1", None)
    assert [await twin.swap("k", old, None) for old in ("2", "1")] == [False, True]
    assert await one.get("k") is None


async def test_values_and_counters_expire(stores):
    one, twin, _ = stores
    await one.put("put", "1", 0.05)
    await one.swap("swapped", None, "1", 0.05)
    await one.put("kept", "1", 0.05)
    await one.put("kept", "한")
    await one.count("brief", 0.05)
    assert [await store.count("long", 600) for store in (one, twin, one)] == [1, 2, 3]
    await anyio.sleep(0.1)
    assert [await twin.get(key) for key in ("put", "swapped", "kept")] == [None, None, "한"]
    assert await twin.count("brief", 1) == 1


async def test_redis_keys_carry_the_format_and_calls_are_refused_without_it(tmp_path):
    handler = Recorder()
    with redis_server(tmp_path) as url, redis.Redis.from_url(url) as inspector:
        async with client_of(desk(handler), tmp_path, MCP_REDIS_URL=url) as client:
            await client.call_tool("ticket_update", ONE)
            assert {key[:12] for key in inspector.scan_iter()} == {b"mcp:v1:desk:"}
            inspector.shutdown(nosave=True)
            assert "cannot reach its state" in text_of(await client.call_tool("ticket_update", {"ticketId": 2}))
    assert len(handler.calls) == 1
    assert not (tmp_path / "state.sqlite3").exists()


async def test_a_connection_that_redis_dropped_costs_no_call(tmp_path):
    with redis_server(tmp_path) as url, redis.Redis.from_url(url) as inspector:
        async with client_of(desk(Recorder()), tmp_path, MCP_REDIS_URL=url) as client:
            await client.call_tool("ticket_get", ONE)
            assert inspector.client_kill_filter(_type="normal", skipme=True) == 1
            await anyio.sleep(0.05)
            assert not (await client.call_tool("ticket_get", ONE)).is_error


@pytest.mark.parametrize(("damage", "cause"), [("newer", "format 2"), ("junk", "not a database")])
async def test_state_that_cannot_be_read_is_left_alone_and_named(tmp_path, caplog, damage, cause):
    file = tmp_path / "state.sqlite3"
    if damage == "junk":
        file.write_text("junk" * 100)
    else:
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA user_version = 2")
    before = file.read_bytes()
    async with client_of(desk(Recorder()), tmp_path) as client:
        await client.call_tool("ticket_update", ONE)
    assert endings(tmp_path) == ["refused:state_unavailable"]
    assert cause in caplog.text and file.read_bytes() == before


async def test_a_new_file_opens_while_another_server_is_opening_it(tmp_path):
    store = SqliteStore(tmp_path / "state.sqlite3", "desk")
    with closing(sqlite3.connect(tmp_path / "state.sqlite3", isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        finishing = threading.Timer(0.1, other.commit)
        finishing.start()
        try:
            assert await store.count("calls", 60) == 1
        finally:
            finishing.join()
            await store.close()
