"""Shows a catch in one process, where a quick test costs far less than starting another.

The test takes turns: with the edit, with an unedited copy in its place, and then with the edit
again. Only the first is as by hand, so any pattern but the two plain ones decides nothing.
"""

from collections import Counter

from gaze.languages.go.running.builds import Build
from gaze.languages.go.running.launcher import Launcher, Run, Step
from gaze.languages.go.running.trace import Switch

_CONTROL_TURN = 2  # As in test_runtime.go.txt.
_SPARE_MISSES = 2
_QUICK_IN_START_UPS = 3


class Turns:
    def __init__(self, launcher: Launcher, suspects: set[str]) -> None:
        self._launcher = launcher
        self._suspects = suspects
        self._misses: Counter[Step] = Counter()
        """Less the hits. Some tests cannot run twice in one process, or mostly crash."""

    def taken(self, build: Build, step: Step, switch: Switch) -> Run | None:
        """A run that passed or that needs no repeating, if one can be had this way."""
        if self._misses[step] > _SPARE_MISSES or not _is_suited(step):
            return None
        run = self._launcher.run_in_turns(build, step, switch)
        decided = self._decided(run, step, switch.turns) if run else None
        self._misses[step] += -1 if decided else 1
        return decided

    def _decided(self, run: Run, step: Step, count: int) -> Run | None:
        [test] = step.tests
        # A test that calls another, or starts itself as a child, moves the switch too soon.
        if not run.trace or [each.test for each in run.trace.segments[1:]] != [test] * count:
            return None
        if run.transcript.status == 0:
            return run
        turns = run.transcript.turns_of(test)
        if run.transcript.status != 1 or len(turns) != count:
            return None
        passing = [at for at, each in enumerate(turns, 1) if test in each.passed]
        if passing == [_CONTROL_TURN]:
            return run._replace(transcript=turns[0], is_repeated=True)
        if len(passing) == count - 1:
            self._suspects.add(step.package.name_of(test))
        return None


def _is_suited(step: Step) -> bool:
    package = step.package
    # What TestMain checks at the end would be the work of all the turns.
    if step.is_whole or len(step.tests) > 1 or "TestMain" in package.declared:
        return False
    start_up = min(each.seconds for each in package.run.footprints.values())
    return package.footprint(step.tests[0]).seconds < _QUICK_IN_START_UPS * start_up
