"""`gaze check`."""

from dataclasses import replace
from functools import partial
from typing import Any

import click

from gaze.cli import options
from gaze.model.plan import CHECK, evidence_for


@click.command("check", cls=options.TestRunningCommand)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@options.report_options(
    verbose="Show every function and effect, why it has its label and what proved it.",
    top="Show this many gaps in the text and Markdown reports; 0 shows all.",
)
@click.option(
    "--static", is_flag=True, help="Infer the verdicts from syntax, and run none of the project."
)
@options.selection_options
@options.run_options
@options.budget_option
@options.gate_options
@click.option(
    "--against",
    metavar="REF",
    help="Measure the merge base with this git ref too, and say what the change opened or closed.",
)
@click.option(
    "--min-change-coverage",
    metavar="PERCENT",
    type=options.Number(0, 100),
    help="Fail if the contract coverage of the change itself is lower.",
)
@options.baseline_options
@options.threshold_options
@click.pass_context
def command(
    ctx: click.Context,
    /,
    paths: tuple[str, ...],
    output_format: str,
    verbose: bool,
    top: int,
    static: bool,
    config: str | None,
    **choice: Any,
) -> None:
    """Break each effect of each function, and see whether a test's assertion notices.

    With no PATH, the project around the working directory is checked. Its files are never
    written. Arguments after -- go to pytest.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    if static and choice["update_baseline"]:
        raise click.UsageError("--update-baseline needs line coverage, which --static lacks.", ctx)
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import measure_or_show_part, project_of
    from gaze.cli.printing import print_report

    project = project_of(paths, config)
    plan = replace(CHECK, evidence=evidence_for(prove=not static), **choice)
    show = partial(
        print_report, output_format=output_format, top=top, verbose=verbose, root=project.root
    )
    report = measure_or_show_part(project, plan, show).check
    show(report)
    ctx.exit(report.exit_status)
