"""`gaze crap`."""

from pathlib import Path

import click

from gaze.cli import options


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
@options.load_gates("0 turns the gate off.")
@options.baseline_options
@options.threshold_options
@options.run_options
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    output_format: str,
    coverprofile: str | None,
    prove: bool,
    functions: tuple[str, ...],
    config: str | None,
    update_baseline: bool,
    gate_on_change: str | None,
) -> None:
    """Score each function's risk from its complexity and coverage, and compare with the baseline.

    The baseline is .gaze/baseline.json, if there is one; --update-baseline writes it. Arguments
    after -- go to pytest.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from gaze import api
    from gaze.cli.printing import print_risk
    from gaze.report.progress import terminal_progress

    with terminal_progress() as progress:
        risk = api.crap(
            paths,
            config=Path(config) if config else None,
            functions=functions,
            coverprofile=Path(coverprofile) if coverprofile else None,
            prove=prove,
            update_baseline=update_baseline,
            gate_on_change=gate_on_change,
            settings=options.given_settings(ctx),
            progress=progress,
        )
    print_risk(risk, output_format)
    ctx.exit(risk.report.exit_status)
