"""Runs the tests that a request names, in any framework, and shows that the edit failed them."""

import resource
import time
from collections.abc import Sequence
from typing import Protocol

from . import failures
from .channel import Message
from .server import Trial
from .stages import Worker

_MOST_REPEATS, _REPEAT_CPU_SECONDS, _REPEAT_SECONDS = 5, 0.05, 2.0
_WAIT_SECONDS = 0.01
# A conftest may freeze the clock for the whole session.
_clock = time.monotonic

MORE_TO_COME = -1
"""In place of the next test's position: keep what is set up for the whole session."""


class Framework(Protocol):
    tests: list[tuple[str, str | None]]
    """Each test's name and file."""
    uncollected: list[tuple[str, BaseException | None]]

    def function(self, position: int) -> object: ...

    def run(self, position: int, following: int | None) -> list[Message]:
        """Describe each way in which the test failed."""

    def tear_down(self) -> None: ...


def run_tests(worker: Worker, framework: Framework) -> None:
    """It returns only where the framework is to end the session itself."""
    tests = framework.tests
    trial = worker.after_collection(tests)
    worker.end_if_uncollected(framework.uncollected)
    while True:
        request = trial.request
        chosen = request["tests"] if request["tests"] is not None else range(len(tests))
        positions = [
            position
            for position in (reversed(chosen) if request["reverse"] else chosen)
            if tests[position][0] not in request["skip"]
            and (not request["files"] or tests[position][1] in request["files"])
        ]
        is_caught = _Series(worker, trial, framework).run(positions)
        if not (is_caught and request["may_stay"] and worker.await_next_edit(framework.tear_down)):
            break
    if request["may_stay"]:
        worker.tidy(framework.tear_down)
    worker.after_tests(tests, len(positions), framework.function)


class _Series:
    def __init__(self, worker: Worker, trial: Trial, framework: Framework) -> None:
        self._worker = worker
        self._trial = trial
        self._framework = framework
        self._rest = MORE_TO_COME if trial.request["may_stay"] else None

    def run(self, positions: Sequence[int]) -> bool:
        """Whether a test met the goal, and was shown to fail because of the edit."""
        request = self._trial.request
        goal, decisive, is_met = request["goal"], None, False
        # A teardown may assert, so the end of a full trial leaves nothing standing.
        last = self._rest if request["is_guess"] else None
        for position, following in zip(positions, [*positions[1:], last], strict=False):
            failure = self._run_one(position, following)
            if failure is None:
                continue
            self._trial.report(
                kind="failure", name=self._name(position), position=position, **failure
            )
            if "denied" in failure or goal == "every":
                continue
            is_met = failures.meets(goal, failure)
            if is_met or not decisive or _weight(failure) > _weight(decisive[1]):
                decisive = position, failure
            if is_met:
                break
        if not decisive or (request["is_guess"] and not is_met):
            return False
        return self._verify(*decisive, is_first=decisive[0] == positions[0]) and is_met

    def _verify(self, position: int, failure: Message, is_first: bool) -> bool:
        """The test must pass without the edit, and fail again with it."""
        request = self._trial.request
        is_innocent = is_first and request["first_passes_alone"]
        if self._worker.can_undo_edit and not is_innocent:
            with self._worker.edit_undone():
                is_innocent = self._run_one(position, self._rest) is None
        # A test that fails now and then may do so twice. One that is new to this gets longer, and
        # so does one that waits, since it may race a timer on a busy machine.
        is_new = self._name(position) not in request["proven"]
        started, cpu_before = _clock(), _cpu_seconds()
        for _ in range(_MOST_REPEATS):
            again = self._run_one(position, self._rest)
            if again is None or _weight(again) != _weight(failure):
                return False
            seconds, cpu = _clock() - started, _cpu_seconds() - cpu_before
            is_doubtful = is_new or seconds - cpu > _WAIT_SECONDS
            if not is_doubtful or cpu > _REPEAT_CPU_SECONDS or seconds > _REPEAT_SECONDS:
                break
        self._trial.report(kind="verified", name=self._name(position), passes_unedited=is_innocent)
        return bool(is_innocent)

    def _run_one(self, position: int, following: int | None) -> Message | None:
        """How the test failed, if it did."""
        name = self._name(position)
        self._trial.begin(name, position)
        with self._worker.watching(name, position):
            found = self._framework.run(position, following)
        return max(found, key=_weight, default=None)

    def _name(self, position: int) -> str:
        return self._framework.tests[position][0]


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in usages)


def _weight(failure: Message) -> int:
    return ("assertion" in failure) * (2 - bool(failure.get("by_crash")))
