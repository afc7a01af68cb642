"""The result of mutation testing. Encoded as it stands, it is the JSON of `gaze mutate`."""

from msgspec import Struct

from gaze.model.errors import Diagnostic
from gaze.model.exit_status import ExitStatus
from gaze.model.report import CheckReport, GateResult, exit_status_of
from gaze.model.scope import WHOLE, Scope
from gaze.model.taxonomy import Status


class MutantReport(Struct, frozen=True, kw_only=True):
    id: str
    language: str
    file: str
    line: int
    function: str
    operator: str
    description: str
    status: Status
    killed_by: str | None
    reason: str | None
    diff: str


class MutationSummary(Struct, frozen=True, kw_only=True):
    total: int
    killed: int
    survived: int
    not_covered: int
    timeout: int
    error: int
    score: float | None
    """None when there is no mutant that could be judged."""


class MutationReport(Struct, frozen=True, kw_only=True):
    schema_version: int = 1
    mutants: tuple[MutantReport, ...]
    summary: MutationSummary
    gates: tuple[GateResult, ...]
    diagnostics: tuple[Diagnostic, ...]
    scope: Scope = WHOLE

    @property
    def exit_status(self) -> ExitStatus:
        return exit_status_of(self.gates)


class Estimate(Struct, frozen=True, kw_only=True):
    """How many mutants a run would judge."""

    schema_version: int = 1
    total: int
    files: dict[str, int]
    operators: dict[str, int]
    diagnostics: tuple[Diagnostic, ...]
    scope: Scope


Report = CheckReport | MutationReport
