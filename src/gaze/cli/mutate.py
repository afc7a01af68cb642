"""`gaze mutate`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gaze.cli import options
from gaze.model.plan import ESTIMATE, MUTATE


@click.command("mutate", cls=options.TestRunningCommand)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@options.report_options(
    verbose="Show every mutant with its diff, killed ones too.",
    top="Show the survivors of this many functions; 0 shows all.",
)
@click.option(
    "--estimate", is_flag=True, help="Count the mutants by file and operator, and run no tests."
)
@options.selection_options
@options.setting(
    "mutate.mutagens",
    "--mutagens",
    metavar="A,B",
    multiple=True,
    help="Only these operators, such as arithmetic,comparison. Default: all.",
)
@click.option(
    "--id",
    "mutant_ids",
    metavar="ID",
    multiple=True,
    help="Only this mutant, run again whatever is stored. Repeatable.",
)
@click.option(
    "--coverage-profile",
    metavar="FILE",
    type=options.absolute_path,
    help="Mutants on lines that this coverage file lists as missing are not run.",
)
@options.run_options
@options.setting(
    "run.mutation_timeout",
    "--mutation-timeout",
    metavar="TIME",
    help="The most that one mutant may take, such as 30 or 2m. Default: from the clean run.",
)
@options.mutation_gate_options
@click.pass_context
def command(
    ctx: click.Context,
    /,
    paths: tuple[str, ...],
    output_format: str,
    verbose: bool,
    top: int,
    estimate: bool,
    config: str | None,
    coverage_profile: str | None,
    **choice: Any,
) -> None:
    """Make small changes to the code, one at a time, and see whether a test fails.

    With no PATH, the project around the working directory is mutated. Its files are never
    written. Arguments after -- go to pytest.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import measure_with_progress, project_of
    from gaze.cli.printing import print_estimate, print_report, require_plain

    if estimate:
        if any(key.startswith("gates.") for key in options.given_settings(ctx)):
            ctx.fail("--estimate runs no tests, so it cannot apply a threshold.")
        require_plain(output_format, "--estimate")
    project, file = project_of(paths, config), Path(coverage_profile) if coverage_profile else None
    plan = replace(ESTIMATE if estimate else MUTATE, coverage_file=file, **choice)
    result = measure_with_progress(project, plan)
    if estimate:
        print_estimate(result.estimate, output_format, verbose=verbose)
        return
    print_report(result.mutation, output_format, top=top, verbose=verbose, root=project.root)
    ctx.exit(result.mutation.exit_status)
