"""Runs chosen tests of a suite in a copy whose test files were changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from gaze.engine.machine_lock import MachineLock
from gaze.languages.python.running.client import Client
from gaze.languages.python.running.messages import Reply, Request, Stage
from gaze.languages.python.running.reach import Reach
from gaze.model.code import Edit
from gaze.model.outcome import Goal


@dataclass
class Variant:
    client: Client
    stage: Stage
    request: Request
    reach: Reach
    machine: MachineLock

    def cold(self) -> "Variant":
        """For a single run of a few tests, which is not worth collecting them all."""
        return replace(self, stage=Stage.BARE)

    def start(self) -> bool:
        """Collect the tests. True if runs can be forked from there."""
        greeting = self.client.greeting() if self.stage is Stage.WARM else None
        # Positions mean nothing if a changed file could not be collected.
        return greeting is not None and len(greeting.names) == len(self.reach.names)

    def run(
        self, tests: Sequence[int] | None, edit: Edit | None = None, reverse: bool = False
    ) -> Reply:
        """Every one of them, in a new process. None is the whole suite."""
        request = structs.replace(self.request, goal=Goal.EVERY, reverse=reverse, skip_waits=False)
        with self.machine.together():
            reply = self._ask(request, tests, edit)
        if reply.ending in ("clock", "died") or any(each.contended for each in reply.failures):
            # A busy machine, or another worker's use of a port, is no fault of the tests.
            with self.machine.alone():
                reply = self._ask(request, tests, edit)
        return reply

    def _ask(self, request: Request, tests: Sequence[int] | None, edit: Edit | None) -> Reply:
        at_import = edit and self.reach.scope(edit.file, edit.first_line, edit.last_line).at_import
        if not at_import and self.start():
            chosen = structs.replace(request, tests=None if tests is None else tuple(tests))
            reply = self.client.ask(Stage.WARM, chosen, edit)
            if reply.ending != "needs_import":
                return reply
        if tests is not None:
            files = tuple({self.reach.files[test] for test in tests})
            others = set(self.reach.names).difference(self.reach.names[test] for test in tests)
            skip = request.skip | others
            request = structs.replace(request, files=files if all(files) else None, skip=skip)
        stage = Stage.BARE if self.stage is Stage.BARE else Stage.EARLY
        return self.client.ask(stage, request, edit)
