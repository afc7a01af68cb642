"""The result of `gaze crap`."""

from msgspec import Struct

from gaze.model.code import Function
from gaze.model.report import CheckReport
from gaze.model.taxonomy import Evidence


class Risk(Struct, frozen=True):
    report: CheckReport
    """The scores, the gates and the comparison with the baseline."""
    functions: tuple[Function, ...]
    """The code of `report.functions`, in the same order."""
    evidence: Evidence
    """Where contract coverage and GazeCRAP come from."""
