"""The scores that a run is compared with."""

from typing import Annotated

from msgspec import Meta, Struct

from gaze.model.taxonomy import Evidence

# The upper bound keeps out 1e999, which would excuse any regression.
Score = Annotated[float, Meta(ge=0, le=1e18)]


class Contract(Struct, frozen=True, omit_defaults=True):
    """What one kind of evidence said of a function. Scores are None with nothing contractual."""

    contract_coverage: float | None = None
    gaze_crap: Score | None = None
    checked: tuple[str, ...] = ()
    """The contractual effects that were proved to be checked, as type and target."""


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    file: str
    function: str
    digest: str = ""
    complexity: int | None = None
    line_coverage: float | None = None
    crap: Score | None = None
    inferred: Contract | None = None
    proved: Contract | None = None

    def contract(self, evidence: Evidence) -> Contract | None:
        return self.proved if evidence is Evidence.PROVED else self.inferred


class Baseline(Struct, frozen=True):
    entries: tuple[Entry, ...]
    foreign_tool: str | None = None
    """The tool that wrote it, if that was not this one."""
