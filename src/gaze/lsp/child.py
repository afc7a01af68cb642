"""The process that runs the tests, in the project's root. It reads a job and writes events."""

import json
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from typing import TextIO

import msgspec

from gaze.lsp.messages import Close, Event, Fixed, Job, Problem, Prove, Rewrite, Stage, Stored
from gaze.measure import measure
from gaze.model.errors import GazeError
from gaze.model.plan import CHECK
from gaze.model.progress import SilentProgress
from gaze.model.project import Project
from gaze.project.discovery import open_project
from gaze.project.line_prints import decoded_source, lines_of

_UNGATED = replace(CHECK, gates=(), uses_baseline=False)
_REPORTS_PER_STAGE = 50
_NOTHING_LEFT = ("found no ", "no function is named ")


class _Reporter(SilentProgress):
    def __init__(self, output: TextIO) -> None:
        self._output, self._lock = output, threading.RLock()
        self._stage = Stage("")

    def send(self, event: Event) -> None:
        with self._lock, suppress(BrokenPipeError):
            print(json.dumps(msgspec.to_builtins(event)), file=self._output, flush=True)

    def start(self, stage: str, total: int | None = None) -> None:
        self._stage = Stage(stage, 0, total)
        self.send(self._stage)

    def advance(self, steps: int = 1) -> None:
        with self._lock:
            stage = self._stage
            stride = (stage.total or 0) // _REPORTS_PER_STAGE + 1
            stage.done += steps
            if stage.done % stride < steps:
                self.send(stage)


def _prove(project: Project, job: Prove, reporter: _Reporter) -> None:
    if files := tuple(file for file in job.files if file in project.files):
        part = msgspec.structs.replace(project, targets=files)
        try:
            measure(part, replace(_UNGATED, functions=tuple(job.functions)), reporter)
        except GazeError as error:
            if not str(error).startswith(_NOTHING_LEFT):
                raise
        reporter.send(Stored())
    # Exactly `gaze check`, whose stored result it replaces. What is unchanged comes from the cache.
    report = measure(project, CHECK, reporter).check
    reporter.send(Stored())
    for note in report.diagnostics:
        if note.unmeasured or note.code == "not-stored":
            reporter.send(Problem(f"{note.file}: " * bool(note.file) + note.message))
            break


def _close(project: Project, job: Close, reporter: _Reporter) -> None:
    from gaze.fix.pipeline import find_fixes

    functions = (f"{job.file}:{job.function}",)
    plan = replace(_UNGATED, command="fix", stores_result=False, functions=functions)
    result = find_fixes(msgspec.structs.replace(project, targets=(job.file,)), plan, reporter)
    taken = [
        proposal
        for proposal, targets in result.closes.items()
        if any(each.id == job.effect and job.site in ("", each.site_id) for each in targets)
    ]
    if not taken:
        left = result.report(list(result.closes), applied=False).left
        reasons = (each.reason for each in left if each.id == job.effect)
        reason = next(reasons, "the files as they are saved do not have this gap")
        raise GazeError(f"no assertion was written for {job.function}: {reason}")
    draft = result.draft(taken)
    rewrites = [
        Rewrite(
            file, *(lines_of(decoded_source(file, raw)) for raw in (draft.originals[file], new))
        )
        for file, new in draft.files.items()
    ]
    reporter.send(Fixed(rewrites))


def _end_with_the_server(pipe: int) -> None:
    os.read(pipe, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _interrupt(*_: object) -> None:
    # A second signal would cut the clearing up short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    job: Job = msgspec.convert(json.loads(sys.stdin.readline()), Job)
    # Nothing that the tests start may hold the server's pipes.
    pipe, reporter = os.dup(0), _Reporter(os.fdopen(os.dup(1), "w"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, _interrupt)
    threading.Thread(target=_end_with_the_server, args=(pipe,), daemon=True).start()
    try:
        if isinstance(job, Prove):
            _prove(open_project(), job, reporter)
        else:
            _close(open_project(), job, reporter)
    except (GazeError, OSError) as error:
        reporter.send(Problem(str(error)))
    except KeyboardInterrupt:
        reporter.send(Problem("the run was interrupted"))


if __name__ == "__main__":
    main()
