"""What measuring a function found, before it is scored."""

from msgspec import Struct

from gaze.model.code import Function
from gaze.model.taxonomy import Evidence, Verdict


class PartFinding(Struct, frozen=True):
    verdict: Verdict
    evidence: Evidence
    reason: str | None = None
    """Why the verdict is `unknown`, or why an unchecked part has no probe."""
    checked_by: tuple[str, ...] = ()
    assertion: str | None = None
    """Where the test failed, as `file:line`. Of a shallow part, the assertion that is too weak."""
    by_crash: bool = False
    """The assertion crashed instead of comparing and failing."""
    probe: str | None = None
    """The description of the probe that was caught."""
    reached_by: tuple[str, ...] = ()
    """The few best tests to extend, best first."""
    missed: str | None = None
    """The description of the near miss that no assertion noticed."""
    crashed: str | None = None
    """Of a `crash_only` part, a test that crashed."""


SiteFinding = list[PartFinding]


class FunctionFinding(Struct):
    """A field that is None was not measured."""

    function: Function
    statements: int | None
    executed: int | None
    sites: list[list[SiteFinding]] | None
    """For each effect of the function, one finding for each of its sites."""
