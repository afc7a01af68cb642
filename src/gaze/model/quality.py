"""The result of `gaze quality`, apart from any tool's JSON shape."""

from msgspec import Struct

from gaze.model.code import Function
from gaze.model.inference import Assertion, FunctionRef, TestCase
from gaze.model.over_specification import FragileAssertion
from gaze.model.report import CheckReport, FunctionReport


class Subject(Struct, frozen=True):
    """A function and its scores. Both list the effects in the same order."""

    code: Function
    scores: FunctionReport
    discarded: tuple[int, ...] = ()
    """The positions of its unchecked results that some test receives and drops."""


class TestQuality(Struct, frozen=True):
    test: TestCase
    targets: tuple[FunctionRef, ...]
    """Those of its targets that are measured, the likeliest subject first."""
    fragile: tuple[FragileAssertion, ...]

    @property
    def unmapped(self) -> list[Assertion]:
        return [assertion for assertion in self.test.assertions if not assertion.credits]

    @property
    def mapped_count(self) -> int:
        return sum(bool(assertion.credits) for assertion in self.test.assertions)


class Quality(Struct, frozen=True):
    report: CheckReport
    """The verdicts, the project's figures, the gates and the diagnostics."""
    subjects: dict[FunctionRef, Subject]
    """By file and line."""
    tests: tuple[TestQuality, ...]
    skipped: tuple[TestCase, ...]
