"""How `run`, `report view` and `report merge` end."""

import logging
from collections.abc import Collection
from pathlib import Path

from gaze.cli.printing import print_report
from gaze.compat.gooze.log import log_report
from gaze.compat.gooze.settings import GoozeSettings
from gaze.model.exit_status import ExitStatus
from gaze.model.mutation_report import MutationReport
from gaze.score.mutation import build_mutation_report


def conclude(
    report: MutationReport,
    settings: GoozeSettings,
    log: logging.Logger,
    *,
    root: Path | None = None,
    changed: Collection[str] = (),
    stored_in: Path | None = None,
) -> ExitStatus:
    """Apply Gooze's thresholds, in place of any in `.gaze.yaml`, and print."""
    report = build_mutation_report(report.mutants, report.diagnostics, settings.gates, report.scope)
    log_report(log, report)
    form, verbose = settings.report.format, settings.log.verbose
    print_report(
        report, form, top=0, verbose=verbose, root=root, changed=changed, stored_in=stored_in
    )
    return report.exit_status
