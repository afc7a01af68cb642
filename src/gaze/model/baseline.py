"""The scores that a run is compared with."""

from typing import Annotated

from msgspec import Meta, Struct

from gaze.model.taxonomy import Evidence

# The upper bound keeps out 1e999, which would excuse any regression.
Score = Annotated[float, Meta(ge=0, le=1e18)]
Percent = Annotated[float, Meta(ge=0, le=100)]


class Contract(Struct, frozen=True, omit_defaults=True):
    """What one kind of evidence said of a function. Scores are None with nothing contractual."""

    gaze_crap: Score | None = None
    effects: dict[str, Percent] | None = None
    """The coverage of each contractual effect, by type and target."""
    contract_coverage: Percent | None = None
    checked: tuple[str, ...] = ()
    """These two are format 1's, where an effect was checked if any break of it was caught."""

    @property
    def is_coarse(self) -> bool:
        return self.effects is None

    @property
    def coverage(self) -> float | None:
        if self.effects:
            return round(sum(self.effects.values()) / len(self.effects), 2)
        return self.contract_coverage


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
