"""What a run is to measure. Each command starts from one of the presets at the end."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gaze.model.taxonomy import Evidence

CONTRACT_GATES = ("min_contract_coverage", "max_over_specification")
EFFECT_GATES = (*CONTRACT_GATES, "max_crapload", "max_gaze_crapload")
MUTATION_GATES = ("threshold_total", "threshold_file", "threshold_max_survivors")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Vary a preset with `dataclasses.replace`."""

    command: str
    """For messages."""
    faults: Literal["effects", "mutants"] = "effects"
    evidence: Evidence | None
    """Where verdicts come from. With none, the effects are only listed and the mutants counted."""
    line_coverage: bool = False
    """Measure it even where nothing is proved."""
    traces_assertions: bool = False
    """Say what each test checks."""
    gates: tuple[str, ...] = ()
    """The keys under `gates` in the settings that it applies."""
    uses_baseline: bool = False
    stores_result: bool = False

    functions: tuple[str, ...] = ()
    public_only: bool = False
    """Leave out private functions, unless they are named."""
    mutant_ids: tuple[str, ...] = ()
    diff: str | None = None
    shard: str | None = None
    coverage_file: Path | None = None
    budget: float | None = None
    """In seconds. What is not proved by then is unknown."""
    update_baseline: bool = False
    gate_on_change: str | None = None
    against: str | None = None
    min_change_coverage: float | None = None

    @property
    def is_proof(self) -> bool:
        return self.evidence is Evidence.PROVED

    @property
    def runs_tests(self) -> bool:
        return self.is_proof or (self.line_coverage and self.coverage_file is None)


ANALYZE = Plan(command="analyze", evidence=None, public_only=True)
CHECK = Plan(
    command="check",
    evidence=Evidence.PROVED,
    gates=EFFECT_GATES,
    uses_baseline=True,
    stores_result=True,
)
CRAP = Plan(
    command="crap",
    evidence=Evidence.INFERRED,
    line_coverage=True,
    gates=EFFECT_GATES,
    uses_baseline=True,
)
QUALITY = Plan(
    command="quality", evidence=Evidence.INFERRED, traces_assertions=True, gates=CONTRACT_GATES
)
REPORT = Plan(
    command="report",
    evidence=Evidence.INFERRED,
    line_coverage=True,
    traces_assertions=True,
    gates=EFFECT_GATES,
)
MUTATE = Plan(
    command="mutate",
    faults="mutants",
    evidence=Evidence.PROVED,
    gates=MUTATION_GATES,
    stores_result=True,
)
FIX = Plan(command="fix", evidence=Evidence.PROVED)
ESTIMATE = Plan(command="mutate --estimate", faults="mutants", evidence=None)


def evidence_for(*, prove: bool) -> Evidence:
    return Evidence.PROVED if prove else Evidence.INFERRED
