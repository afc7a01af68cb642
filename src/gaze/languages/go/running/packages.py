"""A package's tests, and what the clean run showed of them."""

import posixpath
import re
from collections.abc import Callable, Collection
from functools import cache, cached_property

from msgspec import Struct, field

from gaze.languages.go.blocks import CodeFile, OuterFunction
from gaze.languages.go.inference.assertions import assertion_spans
from gaze.languages.go.layout import Package
from gaze.languages.go.running.listing import Target
from gaze.languages.go.running.transcript import Transcript
from gaze.languages.go.source import first_line
from gaze.model.outcome import Need, Trial

WHOLE = ""
"""In place of a test's name: all of a package's tests, with what runs before and after them."""
_GINKGO = re.compile(rb'^(import|\s)[\w. ]*"github\.com/onsi/ginkgo(/v2)?"', re.MULTILINE)


class Footprint(Struct):
    """What one run did, in terms that hold for as long as the functions are unchanged."""

    blocks: dict[int, set[int]] = field(default_factory=dict)
    """The positions of those that ran, by the mark of their function."""
    folders: set[str] = field(default_factory=set)
    """Of the packages that were initialised, in any process."""
    lookups: set[Need] = field(default_factory=set)
    starts_programs: bool = False
    binds_fixed_port: bool = False
    is_slow: bool = False
    seconds: float = 0.0
    state: str = ""
    """A digest of its needs as they were."""


class PackageRun(Struct):
    """A package's part of the clean run."""

    tests: list[str] = field(default_factory=list)
    footprints: dict[str, Footprint] = field(default_factory=dict)
    """Of the whole run, and of each test that passes alone."""
    has_shared_state: bool = False
    """Some test fails, or goes another way, without the tests before it."""
    untraceable: set[str] = field(default_factory=set)
    """The tests that pass only in a build without instrumentation."""
    unbounded: set[str] = field(default_factory=set)
    """Those of them that may run more functions than their footprints hold."""
    left_out: set[str] = field(default_factory=set)
    build_state: str = ""


class TestedPackage:
    def __init__(self, package: Package, target: Target, code: Callable[[str], CodeFile]) -> None:
        self.folder = package.folder
        self.target = target
        self.links = target.links
        self.run = PackageRun()
        name = re.sub(r"(?<=.)/v[2-9]\d*$", "", package.import_path).rpartition("/")[2]
        self.binary_name = f"{name}.test"
        self.files = {posixpath.basename(file): code(file) for file in target.code}
        self.declared: dict[str, tuple[str, OuterFunction]] = {
            function.name: (each.source.file, function)
            for each in self.files.values()
            for function in each.functions
        }
        self._spans = cache(lambda name: assertion_spans(self.files[name].source))

    @cached_property
    def asks_for_deadline(self) -> bool:
        return any(b".Deadline()" in code.source.raw for code in self.files.values())

    @cached_property
    def seed_flags(self) -> list[str]:
        """Ginkgo shuffles its specs by the clock."""
        uses_ginkgo = any(_GINKGO.search(code.source.raw) for code in self.files.values())
        return ["-ginkgo.seed=1"] if uses_ginkgo else []

    def footprint(self, test: str) -> Footprint:
        return self.run.footprints.get(test) or self.run.footprints[WHOLE]

    def expected_seconds(self, tests: Collection[str]) -> float:
        traced = [test for test in tests if test not in self.run.untraceable]
        others = (self.footprint(test).seconds for test in tests if test in self.run.untraceable)
        whole = self.footprint(WHOLE).seconds
        return min(whole, sum(self.footprint(test).seconds for test in traced)) + sum(others)

    def name_of(self, test: str) -> str:
        file = self.declared[test][0] if test in self.declared else self.folder
        return f"{file}::{test or 'init'}"

    def failure(self, transcript: Transcript, test: str) -> Trial:
        file, function = self.declared.get(test or "TestMain", (None, None))
        declared_at = f"{file}:{first_line(function.node)}" if function else None
        return transcript.failure(test, self.name_of(test), self._locate, declared_at)

    def _locate(self, name: str, line: int, is_certain: bool) -> str | None:
        if name not in self.files:
            return None
        is_inside = is_certain or any(first <= line <= last for first, last in self._spans(name))
        return f"{self.files[name].source.file}:{line}" if is_inside else None
