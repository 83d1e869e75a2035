"""The state that outlives a call: keys with text values that can expire. In SQLite unless Redis is configured."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from .declarations import Caller
from .settings import CannotStart, Settings

FORMAT_VERSION = 1
_BUSY_SECONDS = 10
_SWEEP_SECONDS = 60


class StoreError(Exception):
    """The state cannot be read or written."""


class Store(Protocol):
    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str, seconds: float | None = None) -> None: ...

    async def swap(
        self, key: str, old: str | None, new: str | None, seconds: float | None = None, *, durable: bool = True
    ) -> bool:
        """Replaces `old` by `new` atomically, if the key still holds `old`. None is no value.

        Without `durable`, the write need not survive a power cut.
        """

    async def count(self, key: str, seconds: float) -> int:
        """Adds one to a counter that starts afresh `seconds` after its first count."""

    async def close(self) -> None: ...


def digest(*parts: object) -> str:
    """A key for some JSON values, whatever the order of their fields."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def owner_of(caller: Caller) -> str:
    """The part of a key that keeps one caller's records from another's."""
    return digest(caller.user, caller.team)


async def listed(store: Store, key: str) -> list[str]:
    items: list[str] = json.loads(await store.get(key) or "[]")
    return items


async def add_to_list(store: Store, key: str, items: list[str], most: int, seconds: float) -> None:
    """Puts `items` first, and drops the oldest beyond `most`."""
    while True:
        stored = await store.get(key)
        newest = list(dict.fromkeys([*items, *json.loads(stored or "[]")]))[:most]
        if await store.swap(key, stored, json.dumps(newest), seconds, durable=False):
            return


def open_store(server_name: str, settings: Settings) -> Store:
    """Connects on first use, so that a server whose state is out of reach still starts and can say so."""
    if not settings.redis_url:
        return SqliteStore(settings.state_dir / "state.sqlite3", server_name)
    try:
        from .redis_store import RedisStore
    except ImportError:
        raise CannotStart("MCP_REDIS_URL needs the redis package: pip install '.[redis]'") from None
    return RedisStore(settings.redis_url, server_name)


class SqliteStore:
    """Works on the event loop: a statement takes less time than the hop to a thread would."""

    def __init__(self, path: Path, server_name: str) -> None:
        self._path = path
        self._server = server_name
        self._connection: sqlite3.Connection | None = None
        self._swept = 0.0

    async def get(self, key: str) -> str | None:
        with self._database() as database:
            return self._read(database, key)

    async def put(self, key: str, value: str, seconds: float | None = None) -> None:
        with self._database() as database:
            self._write(database, key, value, seconds)

    async def swap(
        self, key: str, old: str | None, new: str | None, seconds: float | None = None, *, durable: bool = True
    ) -> bool:
        with self._database() as database:
            # A call's claim must survive a power cut. Counters need not, and would make every read wait for the disk.
            database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with database:
                database.execute("BEGIN IMMEDIATE")
                if unchanged := self._read(database, key) == old:
                    self._write(database, key, new, seconds)
            database.execute("PRAGMA synchronous = NORMAL")
            return unchanged

    async def count(self, key: str, seconds: float) -> int:
        with self._database() as database, database:
            database.execute("BEGIN IMMEDIATE")
            total = int(self._read(database, key) or 0) + 1
            if total == 1:
                self._write(database, key, "1", seconds)
            else:
                database.execute("UPDATE state SET value = ? WHERE server = ? AND key = ?", (total, self._server, key))
            return total

    async def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _read(self, database: sqlite3.Connection, key: str) -> str | None:
        query = "SELECT value FROM state WHERE server = ? AND key = ? AND (expires IS NULL OR expires > ?)"
        row = database.execute(query, (self._server, key, time.time())).fetchone()
        return row[0] if row else None

    def _write(self, database: sqlite3.Connection, key: str, value: str | None, seconds: float | None) -> None:
        now = time.time()
        if value is None:
            database.execute("DELETE FROM state WHERE server = ? AND key = ?", (self._server, key))
        else:
            expires = None if seconds is None else now + seconds
            database.execute("REPLACE INTO state VALUES (?, ?, ?, ?)", (self._server, key, value, expires))
        if now - self._swept > _SWEEP_SECONDS:
            self._swept = now
            database.execute("DELETE FROM state WHERE expires <= ?", (now,))

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self._connection = self._connection or self._connect()
            yield self._connection
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"{self._path}: {error}") from error

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        database = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)
        try:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version not in (0, FORMAT_VERSION):
                raise StoreError(f"{self._path} is in format {version}; this server reads format {FORMAT_VERSION}")
            _use_write_ahead_log(database)
            database.executescript(
                f"""
                PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS state (
                    server TEXT, key TEXT, value TEXT NOT NULL, expires REAL, PRIMARY KEY (server, key)
                );
                PRAGMA user_version = {FORMAT_VERSION};
                """
            )
        except Exception:
            database.close()
            raise
        return database


def _use_write_ahead_log(database: sqlite3.Connection) -> None:
    """SQLite does not wait for its lock here, so of two servers that open a new file at once, one would fail."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)
