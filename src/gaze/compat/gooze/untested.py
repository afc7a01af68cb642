"""Gooze's rule for a package with no test file: its mutants survive."""

from functools import cache
from pathlib import Path

from msgspec import structs

from gaze.model.mutation_report import MutantReport, MutationReport
from gaze.model.settings import Gates
from gaze.model.taxonomy import Status
from gaze.score.mutation import build_mutation_report


def with_untested_as_survivors(report: MutationReport, root: Path) -> MutationReport:
    @cache
    def has_tests(folder: Path) -> bool:
        return any(folder.glob("*_test.go"))

    def judged(mutant: MutantReport) -> MutantReport:
        if mutant.status is Status.NOT_COVERED and not has_tests((root / mutant.file).parent):
            return structs.replace(mutant, status=Status.SURVIVED, reason=None)
        return mutant

    mutants = map(judged, report.mutants)
    return build_mutation_report(mutants, report.diagnostics, Gates(), report.scope)
