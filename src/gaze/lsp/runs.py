"""Runs one project's jobs, one at a time, each in a child process that can be cancelled."""

import asyncio
import json
import sys
import uuid
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from gaze.lsp.messages import Close, Event, Job, Problem, Prove, Stage
from gaze.lsp.permission import is_allowed
from gaze.project.limits import REPORT_BYTES
from gaze.report.terminal import printable

_SECONDS_TO_CLEAR_UP = 10
# Without -P, a package in the project could stand in for one of ours.
_CHILD = (sys.executable, "-P", "-m", "gaze.lsp.child")


class Runs:
    """`on_end` is told of each job that was not cancelled, with what went wrong."""

    def __init__(
        self,
        server: LanguageServer,
        root: Path,
        on_event: Callable[[Event], None],
        on_end: Callable[[Job, str | None], None],
    ) -> None:
        self._server, self._root = server, root
        self._on_event, self._on_end = on_event, on_end
        self._fixes: deque[Close] = deque()
        self._proof: Prove | None = None
        self._current: tuple[Job, asyncio.Task[None]] | None = None

    @property
    def is_busy(self) -> bool:
        return self._current is not None

    def submit(self, job: Job) -> None:
        """A proof gives way to any job, and later goes on from its cache."""
        running = self._current[0] if self._current else None
        if isinstance(job, Prove):
            self._proof = job
        elif job != running and job not in self._fixes:
            self._fixes.append(job)
        if self._current is None:
            self._next()
        elif isinstance(running, Prove) and not self._current[1].cancelling():
            self._proof = self._proof or running
            self._current[1].cancel()

    def cancel(self) -> None:
        self._fixes.clear()
        self._proof = None
        if self._current and not self._current[1].cancelling():
            self._current[1].cancel()

    def _next(self, finished: asyncio.Task[None] | None = None) -> None:
        self._current = None
        job: Job | None = self._fixes.popleft() if self._fixes else self._proof
        if job is self._proof:
            self._proof = None
        if job and is_allowed(self._root):
            task = asyncio.create_task(self._run(job))
            task.add_done_callback(self._next)
            self._current = job, task

    async def _run(self, job: Job) -> None:
        problem = None
        title = "Proving what changed" if isinstance(job, Prove) else "Writing an assertion"
        try:
            async with self._progress(title) as report, self._child(job) as child:
                assert child.stdout
                async for line in child.stdout:
                    event: Event = msgspec.convert(json.loads(line), Event)
                    if isinstance(event, Stage):
                        report(event)
                    elif isinstance(event, Problem):
                        problem = event.message
                    else:
                        self._on_event(event)
                if status := await child.wait():
                    problem = f"the run ended with status {status}; see the language server's log"
        except OSError as error:
            problem = f"the run could not start: {error}"
        self._on_end(job, problem)

    @asynccontextmanager
    async def _child(self, job: Job) -> AsyncIterator[asyncio.subprocess.Process]:
        pipe = asyncio.subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            *_CHILD, cwd=self._root, stdin=pipe, stdout=pipe, limit=REPORT_BYTES
        )
        assert child.stdin
        child.stdin.write(json.dumps(msgspec.to_builtins(job)).encode() + b"\n")
        try:
            yield child
        finally:
            # It stops when its input closes, which also happens if we are killed.
            child.stdin.close()
            try:
                await asyncio.wait_for(child.wait(), _SECONDS_TO_CLEAR_UP)
            except TimeoutError:
                child.kill()

    @asynccontextmanager
    async def _progress(self, title: str) -> AsyncIterator[Callable[[Stage], None]]:
        bars, token = self._server.work_done_progress, str(uuid.uuid4())
        window = self._server.client_capabilities.window
        if window and window.work_done_progress:
            with suppress(JsonRpcException):
                await bars.create_async(token)
        if token not in bars.tokens:
            yield lambda stage: None
            return

        def report(stage: Stage) -> None:
            count = f" {stage.done}/{stage.total}" if stage.total else ""
            percent = min(100, 100 * stage.done // stage.total) if stage.total else None
            message = printable(stage.name + count)
            bars.report(token, types.WorkDoneProgressReport(message=message, percentage=percent))

        bars.tokens[token].add_done_callback(lambda _: self.cancel())
        bars.begin(
            token, types.WorkDoneProgressBegin(f"Gaze: {title}", cancellable=True, percentage=0)
        )
        try:
            yield report
        finally:
            bars.end(token, types.WorkDoneProgressEnd())
