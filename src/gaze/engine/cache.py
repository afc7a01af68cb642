"""Keeps verdicts for as long as nothing that they depended on has changed.

A verdict depends on the functions that ran while its edit was in place, and on everything in the
project that is not the body of a function: tests, data, module-level code. If nothing caught the
edit, it also depends on which tests reach it.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from gaze.engine.fingerprints import Fingerprints, digest
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Suite
from gaze.model.code import Body, Edit
from gaze.model.outcome import Goal, Job, Outcome
from gaze.model.taxonomy import Status
from gaze.project.state import write_atomically

_EVERYTHING = "*"


class _Entry(Struct, array_like=True):
    key: str
    world: str
    needs: list[str]
    """The functions that ran."""
    needs_digest: str
    tests: str | None
    outcome: Outcome
    is_confirmed: bool
    """The run that found it ended with its tests still passing."""


class Cache:
    """One line for each verdict, appended as it comes, so that an interrupted run resumes."""

    def __init__(
        self, pool: WorkerPool, path: Path, suite: Suite, bodies: Mapping[str, Sequence[Body]]
    ) -> None:
        self._path = path
        self._suite = suite
        self._prints = Fingerprints(pool.contents, pool.digests, bodies)
        self._digests = self._prints.of_bodies | {_EVERYTHING: self._prints.of_everything}
        at_start = self._digest_of(self._prints.bodies_holding(suite.lines_run_at_start()))
        self._world = digest(self._prints.of_surroundings, suite.circumstances(), at_start)
        self._entries = {entry.key: entry for entry in self._read() if self._holds(entry)}
        self._is_changed = False
        self.unconfirmed: list[Outcome] = []

    def _read(self) -> Iterator[_Entry]:
        decoder = msgspec.json.Decoder(_Entry)
        with contextlib.suppress(FileNotFoundError), self._path.open("rb") as lines:
            for line in lines:
                # A run that was killed may have left half a line.
                with contextlib.suppress(ValueError):
                    yield decoder.decode(line)

    def _holds(self, entry: _Entry) -> bool:
        return entry.world == self._world and entry.needs_digest == self._digest_of(entry.needs)

    def _digest_of(self, needs: list[str]) -> str:
        return digest([self._digests.get(name) for name in needs])

    def _key(self, edit: Edit, goal: Goal) -> str:
        return f"{self._prints.of_edit(edit)}-{goal}"

    def _tests(self, edit: Edit, goal: Goal, outcome: Outcome) -> str | None:
        return None if outcome.settles(goal) else self._suite.reach_digest(edit)

    def recall(self, job: Job) -> list[Outcome] | None:
        entries = []
        for edit in job.edits:
            entry = self._entries.get(self._key(edit, job.goal))
            if entry is None or entry.tests != self._tests(edit, job.goal, entry.outcome):
                return None
            entries.append(entry)
            if entry.outcome.assertion_failure:
                break
        for entry in entries:
            if not entry.is_confirmed:
                self.unconfirmed.append(entry.outcome)
                entry.is_confirmed = self._is_changed = True
        return [entry.outcome for entry in entries]

    def store(self, job: Job, outcomes: Sequence[Outcome]) -> None:
        lines = []
        for edit, outcome in zip(job.edits, outcomes, strict=False):
            if not outcome.is_storable or (
                outcome.status is Status.ERROR and outcome.entered is None
            ):
                continue
            entered = outcome.entered
            needs = [_EVERYTHING] if entered is None else self._prints.bodies_marked(entered)
            entry = _Entry(
                self._key(edit, job.goal),
                self._world,
                needs,
                self._digest_of(needs),
                self._tests(edit, job.goal, outcome),
                structs.replace(outcome, entered=None),
                is_confirmed=False,
            )
            lines.append(b"\n" + msgspec.json.encode(entry))
            self._entries[entry.key] = structs.replace(entry, is_confirmed=True)
            self._is_changed = True
        with self._path.open("ab", buffering=0) as log:
            log.write(b"".join(lines))

    def confirm(self) -> None:
        """Keep what this run used or found, and drop whatever no longer holds."""
        if self._is_changed:
            write_atomically(
                self._path, b"\n".join(map(msgspec.json.encode, self._entries.values()))
            )
