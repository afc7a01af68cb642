"""Assertions that pin down how a function works, and nothing that it promises."""

from msgspec import Struct

from gaze.model.taxonomy import Evidence


class FragileAssertion(Struct, frozen=True, kw_only=True):
    assertion: str
    """Where it is, as `file:line`."""
    tests: tuple[str, ...]
    effects: tuple[str, ...]
    """The ids of the incidental effects that it checks."""
    evidence: Evidence
    why_fragile: str
    suggestion: str


class OverSpecification(Struct, frozen=True, kw_only=True):
    count: int | None = None
    ratio: float | None = None
    """The count over `mapped_assertions`, from 0 to 1."""
    mapped_assertions: int | None = None
    reason: str | None = None
    """Why the count is None."""
    assertions: tuple[FragileAssertion, ...] = ()


NOT_MEASURED = OverSpecification(reason="it was not measured")
