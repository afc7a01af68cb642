"""`gaze crap`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gaze.cli import go_options, options
from gaze.model.plan import CRAP, evidence_for


@click.command("crap", cls=options.TestRunningCommand)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@options.format_option
@click.option(
    "--coverprofile",
    metavar="FILE",
    type=options.absolute_path,
    help="Read line coverage from this file, and run nothing: coverage.py's JSON or data file, "
    "LCOV, Cobertura or a Go profile.",
)
@click.option("--prove", is_flag=True, help="Take GazeCRAP from probes, and not from syntax.")
@options.function_option("-f", "--function")
@options.exclude_option
@options.config_option
@options.contract_coverage_gate
@options.load_gates("0 turns the gate off.")
@options.over_specification_gate("0 turns the gate off.")
@options.baseline_options
@options.threshold_options
@options.run_options
@go_options.test_short_option
@go_options.not_offered(
    "--analyzer", "--language", "--ai-mapper", "--ai-mapper-model", "--baseline-root"
)
@click.pass_context
def command(
    ctx: click.Context,
    /,
    paths: tuple[str, ...],
    output_format: str,
    coverprofile: str | None,
    prove: bool,
    test_short: bool,
    config: str | None,
    **choice: Any,
) -> None:
    """Score each function's risk from its complexity and coverage, and compare with the baseline.

    The baseline is .gaze/baseline.json, if there is one; --update-baseline writes it. Arguments
    after -- go to pytest.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import measure_with_progress, project_of, zero_turns_off
    from gaze.cli.printing import print_risk

    file = Path(coverprofile) if coverprofile else None
    plan = replace(CRAP, evidence=evidence_for(prove=prove), coverage_file=file, **choice)
    project = zero_turns_off(project_of(paths, config))
    if test_short:
        project = go_options.with_short_tests(project, coverprofile)
    risk = measure_with_progress(project, plan).risk
    print_risk(risk, output_format)
    ctx.exit(risk.report.exit_status)
