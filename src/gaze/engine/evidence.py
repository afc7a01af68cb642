"""Keeps trials, and gives back those whose needs are as they were.

What every test of a run may depend on is stored once, as a context. A trial names its context,
and has a signature of the rest: its test, that test's needs with no edit, and its own.
"""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import Struct, structs

from gaze.engine.store import Store
from gaze.engine.suite import Suite
from gaze.model.outcome import Ending, Goal, Job, Need, Trial
from gaze.project.digests import digest

_SETTINGS = ""
"""The need under which a context holds `Needs.settings`."""


class _Record(Struct, array_like=True):
    """The trials of one fault."""

    context: str
    unit: str
    """The state of the code that the fault is in."""
    witness: str | None
    passes: list[int]
    """Most trials are passes with no needs of their own, for which the signature says it all."""
    others: list[tuple[int, Trial]]


class Recalled(NamedTuple):
    trials: list[Trial]
    """Those that still hold."""
    witness: str | None
    """The test that caught the fault last time."""


class Evidence:
    def __init__(self, store: Store, language: str, suite: Suite, is_reusable: bool) -> None:
        """Unless `is_reusable`, only witnesses are kept and given back."""
        self._store = store
        self._language = language
        self._inputs = inputs = suite.inputs
        self._needs = suite.needs
        self._tests_for = suite.tests_for
        self._is_reusable = is_reusable
        self._identify = cache(inputs.identify)
        self._signature = cache(self._sign)
        self._plain = {self._signature(test): Trial(test) for test in suite.needs.by_test}
        self._valid = {
            context: set(states)
            for context, states in store.contexts(language).items()
            if is_reusable and all(self._state(need) == state for need, state in states.items())
        }
        # A context only grows, which takes nothing from the trials that already name it.
        self._context = next(reversed(self._valid), os.urandom(8).hex())
        self._written = self._valid.get(self._context, set())
        # Trials that are reused are stored again, so it takes on the needs of theirs.
        self._shared: set[Need] = {_SETTINGS, *suite.needs.shared}.union(*self._valid.values())

    def _state(self, need: Need) -> str:
        return self._needs.settings if need == _SETTINGS else self._inputs.digest([need])

    def _sign(self, test: str, more: frozenset[Need] = frozenset()) -> int:
        if more:
            return int(digest(self._signature(test), self._inputs.digest(more))[:15], 16)
        usual = self._needs.by_test.get(test)
        return int(digest(test, usual is not None and self._inputs.digest(usual))[:15], 16)

    def _sign_trial(self, trial: Trial, job: Job, position: int) -> int:
        signature = self._signature(trial.test, trial.needs)
        if not trial.may_hide(job.goal_of(position)):
            return signature
        # It is the last word only while the other tests, and their order, are as they were.
        tests = self._tests_for(job.edits[position])
        others = [self._signature(test) for test in self._needs.by_test if test in tests]
        return int(digest(signature, others)[:15], 16)

    def _key(self, job: Job, position: int) -> tuple[str, Need]:
        """Jobs that try one edit, each on a test of its own, must not replace each other."""
        fault, unit = self._identify(job.edits[position])
        return "-".join(filter(None, (fault, job.goal_of(position), job.test))), unit

    def recall(self, job: Job, position: int) -> Recalled:
        (key, unit), goal = self._key(job, position), job.goal_of(position)
        record = self._store.fault(key, _Record)
        if record is None:
            return Recalled([], None)
        if record.context not in self._valid or record.unit != self._state(unit):
            return Recalled([], record.witness)
        others = [
            structs.replace(
                trial, assertion=trial.assertion and self._inputs.located(trial.assertion)
            )
            for signature, trial in record.others
            if signature == self._sign_trial(trial, job, position)
        ]
        # A failure that was not repeated may be no more than the wreckage of one that was.
        if goal is not Goal.EVERY and not any(trial.is_repeated for trial in others):
            others = [
                trial for trial in others if trial.ending is not Ending.FAILED or trial.denied
            ]
        passes = filter(None, map(self._plain.get, record.passes))
        return Recalled([*passes, *others], record.witness)

    def keep(self, judged: Iterable[tuple[Job, int, Sequence[Trial]]], read: set[str]) -> None:
        """`read` has the files that were read under the edits."""
        self._shared |= read
        if self._is_reusable and (new := self._shared - self._written):
            states = {need: self._state(need) for need in new}
            self._store.widen_context(self._context, self._language, states)
            self._written = self._written | new
        self._store.keep_faults(self._record(*each) for each in judged)

    def _record(
        self, job: Job, position: int, trials: Sequence[Trial]
    ) -> tuple[str, str | None, _Record]:
        (key, unit), goal = self._key(job, position), job.goal_of(position)
        catches = (trial for trial in trials if trial.is_catch)
        best = max(catches, key=lambda each: (each.settles(goal), each.is_repeated), default=None)
        record = _Record(self._context, self._state(unit), best.test if best else None, [], [])
        for trial in trials if self._is_reusable else ():
            signature = self._sign_trial(trial, job, position)
            if trial.ending is Ending.PASSED and not trial.observed and signature in self._plain:
                record.passes.append(signature)
            elif trial.ending is not Ending.UNDECIDED:
                place = trial.assertion and self._inputs.anchored(trial.assertion)
                record.others.append((signature, structs.replace(trial, assertion=place)))
        return key, record.witness, record
