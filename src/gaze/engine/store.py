"""The database in `.gaze/cache`. Whatever goes wrong with it, a run only loses time."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gaze.model.outcome import Need

T = TypeVar("T")

FILE = "evidence-1.sqlite"
_TABLES = {
    "clean": "language PRIMARY KEY, data",
    "context": "id, language, need, state, PRIMARY KEY (id, need)",
    "fault": "id PRIMARY KEY, witness, day, data",
}
_MOST_CONTEXTS = 12
_MOST_DAYS = 60


class Store:
    def __init__(self, folder: Path | None) -> None:
        """With no folder it lasts only for this run."""
        self.is_kept = folder is not None
        self._path = folder and folder / FILE
        self._lock = threading.Lock()
        self._error: Exception | None = None
        self._database = self._open()

    def _open(self) -> sqlite3.Connection:
        for _ in range(2):
            try:
                return _connect(self._path)
            except (sqlite3.Error, OSError):
                self._remove()
        return _connect(None)

    def _remove(self) -> None:
        if self._path:
            with contextlib.suppress(OSError):
                self._path.unlink()

    def close(self) -> None:
        self._database.close()
        # Unlike a full disk or another run's lock, damage does not pass.
        if self._error and not isinstance(self._error, sqlite3.OperationalError):
            self._remove()

    def _run(self, statement: str, rows: Iterable[Sequence[object]]) -> list[Any]:
        """After one failure nothing is written, as a later row may rest on the lost one."""
        if not self._error:
            try:
                with self._lock, self._database as database:
                    return [found for row in rows for found in database.execute(statement, row)]
            except (sqlite3.Error, UnicodeError) as error:
                self._error = error
        return []

    def _decoded(self, table: str, column: str, key: str, kind: type[T]) -> T | None:
        for (data,) in self._run(f"SELECT data FROM {table} WHERE {column} = ?", [(key,)]):
            with contextlib.suppress(ValueError, TypeError):
                return msgspec.msgpack.decode(data, type=kind)
        return None

    def clean_run(self, language: str, kind: type[T]) -> T | None:
        return self._decoded("clean", "language", language, kind)

    def keep_clean_run(self, language: str, run: object) -> None:
        self._run("REPLACE INTO clean VALUES (?, ?)", [(language, msgspec.msgpack.encode(run))])

    def contexts(self, language: str) -> dict[str, dict[Need, str]]:
        """The state of each need of each context, oldest first. The oldest of many are dropped."""
        found: dict[str, dict[Need, str]] = {}
        query = "SELECT id, need, state FROM context WHERE language = ? ORDER BY rowid"
        for context, need, state in self._run(query, [(language,)]):
            found.setdefault(context, {})[need] = state
        oldest = list(found)[:-_MOST_CONTEXTS]
        self._run("DELETE FROM context WHERE id = ?", [(context,) for context in oldest])
        self._run("DELETE FROM fault WHERE day < ?", [(_today() - _MOST_DAYS,)])
        return {context: states for context, states in found.items() if context not in oldest}

    def widen_context(self, context: str, language: str, states: Mapping[Need, str]) -> None:
        rows = [(context, language, need, state) for need, state in states.items()]
        self._run("REPLACE INTO context VALUES (?, ?, ?, ?)", rows)

    def fault(self, fault: str, kind: type[T]) -> T | None:
        return self._decoded("fault", "id", fault, kind)

    def keep_faults(self, records: Iterable[tuple[str, str | None, object]]) -> None:
        """Each is an id, the test that caught it, and its data."""
        rows = [(id, test, _today(), msgspec.msgpack.encode(data)) for id, test, data in records]
        self._run("REPLACE INTO fault VALUES (?, ?, ?, ?)", rows)

    def forget_catches(self, tests: Iterable[str]) -> None:
        self._run("DELETE FROM fault WHERE witness = ?", [(test,) for test in tests])

    def take_in(self, other: Path) -> None:
        """Add the evidence of another store, such as a shard's."""
        theirs = contextlib.closing(sqlite3.connect(f"{other.as_uri()}?immutable=1", uri=True))
        with theirs as database, contextlib.suppress(sqlite3.Error):
            # A view could run any query, for any time.
            if database.execute("SELECT 1 FROM sqlite_master WHERE type = 'view'").fetchone():
                return
            for table in _TABLES:
                rows = database.execute(f"SELECT * FROM {table}")
                slots = ", ".join("?" * len(rows.description))
                self._run(f"REPLACE INTO {table} VALUES ({slots})", rows)


def _connect(path: Path | None) -> sqlite3.Connection:
    if path:
        path.parent.mkdir(exist_ok=True)
    database = sqlite3.connect(path or ":memory:", timeout=30, check_same_thread=False)
    tables = (f"CREATE TABLE IF NOT EXISTS {name} ({columns})" for name, columns in _TABLES.items())
    try:
        database.executescript(";".join(["PRAGMA synchronous = OFF", *tables]))
    except sqlite3.Error:
        database.close()
        raise
    return database


def _today() -> int:
    return int(time.time()) // 86400
