"""A package's tests, and how its test binary is run on a worker."""

import math
import posixpath
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from gaze.engine.pool import PARALLELISM, Worker
from gaze.languages.go.inference.assertions import assertion_spans
from gaze.languages.go.layout import Package
from gaze.languages.go.running.toolchain import Toolchain
from gaze.languages.go.running.transcript import Transcript, read_transcript
from gaze.languages.go.source import Source, SourceCache, first_line, text
from gaze.model.outcome import Trial

_CPU_SECONDS, _SLOWDOWN = 1.0, 10.0
PATIENT, HASTY = 5.0, 1.0
"""Seconds on the clock, beyond what the clean run suggests. Only patience can show a hang."""
_MOST_OUTPUT_BYTES = 8 << 20


class TestedPackage:
    def __init__(self, package: Package, links: frozenset[str], sources: SourceCache) -> None:
        self.folder = package.folder
        self.links = links
        """The folders of the project's packages that its test binary holds."""
        self.tests: list[str] = []
        self.needy: set[str] = set()
        """The tests that fail alone."""
        self.has_skips = False
        self.seconds: dict[str, float] = {}
        """Of each test alone, and under the empty name of the whole run."""
        self._files = {posixpath.basename(s.file): s for s in map(sources.get, package.tests) if s}
        self._spans: dict[str, list[tuple[int, int]]] = {}
        self._declared: dict[str, tuple[Source, int]] = {
            text(node.child_by_field_name("name")): (source, first_line(node))
            for source in self._files.values()
            for node in source.root.named_children
            if node.type == "function_declaration"
        }

    @cached_property
    def spawning(self) -> set[str]:
        """The tests that may run the project in another process, where coverage does not see it."""
        files = {source.file for source in self._files.values() if b'"os/exec"' in source.raw}
        is_shared = any(
            name == "TestMain" and source.file in files
            for name, (source, _) in self._declared.items()
        )
        named = (test for test in self.tests if test in self._declared)
        return {test for test in named if is_shared or self._declared[test][0].file in files}

    def expected_seconds(self, tests: Sequence[str] | None) -> float:
        whole = self.seconds.get("", 0.0)
        return min(whole, sum(self.seconds.get(test, whole) for test in tests or [""]))

    def name_of(self, test: str) -> str:
        file = self._declared[test][0].file if test in self._declared else self.folder
        return f"{file}::{test or 'init'}"

    def failures(self, transcript: Transcript) -> list[Trial]:
        return [
            transcript.failure(test, self.name_of(test), self._locate, self._place_of(test))
            for test in transcript.failing()
        ]

    def _place_of(self, test: str) -> str | None:
        source, line = self._declared.get(test, (None, 0))
        return f"{source.file}:{line}" if source else None

    def _locate(self, name: str, line: int) -> str | None:
        if name not in self._files:
            return None
        if name not in self._spans:
            self._spans[name] = assertion_spans(self._files[name])
        is_inside = any(first <= line <= last for first, last in self._spans[name])
        return f"{self._files[name].file}:{line}" if is_inside else None


class Launcher:
    def __init__(self, toolchain: Toolchain, worker: Worker) -> None:
        self._flags = toolchain.test_flags
        self._worker = worker
        self.sandbox = worker.sandbox((toolchain.tests_cache,))
        self._variables = toolchain.environment(worker) | {"GOCACHE": str(toolchain.tests_cache)}
        self._cap = float(worker.pool.project.settings.run.mutation_timeout or "inf")
        self._factor = worker.pool.project.settings.run.timeout_factor

    def run(
        self,
        package: TestedPackage,
        binary: Path,
        tests: Sequence[str] | None,
        flags: Sequence[str] = (),
        patience: float | None = PATIENT,
    ) -> tuple[Transcript, float]:
        """Run `tests`, or all of them, in the order in which they are declared."""
        chosen = dict(self._flags)
        if tests is None and package.has_skips:
            tests = package.tests
        if tests is not None:
            _, slash, subtests = chosen.get("run", "").partition("/")
            chosen["run"] = f"^({'|'.join(tests)})${slash}{subtests}"
        options = [f"-test.{name}={value}" for name, value in chosen.items()]
        argv = [str(binary), "-test.v", "-test.paniconexit0", *options, *flags]
        cwd = self._worker.workspace.root / package.folder
        allowed = _SLOWDOWN * package.expected_seconds(tests)
        status, seconds = self.sandbox.run(
            argv,
            cwd,
            self._variables | {"PWD": str(cwd)},
            min(self._cap, self._factor * (patience + allowed)) if patience else None,
            math.ceil(self._factor * (_CPU_SECONDS + allowed * PARALLELISM)) if patience else None,
        )
        with self.sandbox.log.open("rb") as log:
            log.seek(max(0, self.sandbox.log.stat().st_size - _MOST_OUTPUT_BYTES))
            output = log.read().decode(errors="replace")
        return read_transcript(status, output, str(self._worker.workspace.folder)), seconds
