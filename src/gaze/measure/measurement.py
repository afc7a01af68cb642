"""What `measure` found, and the views of it that the renderers take."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaze.model.code import Analysis, Function
from gaze.model.inference import FunctionRef, Inference
from gaze.model.mutation_report import Estimate, MutationReport, Report
from gaze.model.plan import Plan
from gaze.model.quality import Quality
from gaze.model.report import CheckReport
from gaze.model.risk import Risk
from gaze.score.contract import reference
from gaze.score.quality import assess


@dataclass
class Measurement:
    """A view that the plan did not measure for is a bug of the caller's."""

    plan: Plan
    report: Report | Estimate
    functions: Sequence[Function] = ()
    """The code whose effects were measured."""
    inference: Inference | None = None

    @property
    def check(self) -> CheckReport:
        assert isinstance(self.report, CheckReport)
        return self.report

    @property
    def mutation(self) -> MutationReport:
        assert isinstance(self.report, MutationReport)
        return self.report

    @property
    def estimate(self) -> Estimate:
        assert isinstance(self.report, Estimate)
        return self.report

    @property
    def analysis(self) -> Analysis:
        return Analysis(self._in_report_order(), list(self.report.diagnostics))

    @property
    def risk(self) -> Risk:
        assert self.plan.evidence
        return Risk(self.check, tuple(self._in_report_order()), self.plan.evidence)

    @property
    def quality(self) -> Quality:
        assert self.inference
        return assess(self.check, self.functions, self.inference)

    def _in_report_order(self) -> list[Function]:
        code = {reference(function): function for function in self.functions}
        return [code[FunctionRef(each.file, each.name)] for each in self.check.functions]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came while faults were being tried."""

    def __init__(self, so_far: Measurement) -> None:
        self.so_far = so_far
