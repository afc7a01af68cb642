"""`gaze mutate`."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaze.cli import options
from gaze.model.plan import ESTIMATE, MUTATE

if TYPE_CHECKING:
    from gaze.model.project import Project

_FIND_A_MUTANT = ("paths", "patch", "config", "mutagens", "exclude", "python")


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
    "--patch",
    metavar="ID",
    help="Print this mutant as a patch for git apply or patch -p1, and run no tests.",
)
@click.option(
    "--coverage-profile",
    metavar="FILE",
    type=options.absolute_path,
    help="Mutants on lines that this coverage file lists as missing are not run.",
)
@options.run_options
@options.budget_option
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
    patch: str | None,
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
    from gaze.cli.measuring import measure_or_show_part, project_of
    from gaze.cli.printing import print_estimate, print_report, require_plain

    if patch is not None:
        _refuse_other_options(ctx)
        _print_patch(project_of(paths, config), patch)
        return
    if estimate:
        if any(key.startswith("gates.") for key in options.given_settings(ctx)):
            ctx.fail("--estimate runs no tests, so it cannot apply a threshold.")
        require_plain(output_format, "--estimate")
    project, file = project_of(paths, config), Path(coverage_profile) if coverage_profile else None
    plan = replace(ESTIMATE if estimate else MUTATE, coverage_file=file, **choice)
    show = partial(
        print_report, output_format=output_format, top=top, verbose=verbose, root=project.root
    )
    result = measure_or_show_part(project, plan, show)
    if estimate:
        print_estimate(result.estimate, output_format, verbose=verbose)
        return
    show(result.mutation)
    ctx.exit(result.mutation.exit_status)


def _refuse_other_options(ctx: click.Context) -> None:
    for option in ctx.command.params:
        source = ctx.get_parameter_source(option.name or "")
        if source is click.core.ParameterSource.COMMANDLINE and option.name not in _FIND_A_MUTANT:
            ctx.fail(f"--patch only prints a patch, so {option.opts[-1]} does not apply.")
    if "run.test_args" in options.given_settings(ctx):
        ctx.fail("--patch runs no tests, so it takes no arguments for them.")


def _print_patch(project: "Project", mutant_id: str) -> None:
    from gaze.measure.mutants import patch_of
    from gaze.report.terminal import printable_lines, write

    patch = patch_of(project, mutant_id)
    if sys.stdout.isatty():
        write("\n".join(printable_lines(patch.decode(errors="backslashreplace"))) + "\n")
    else:
        click.echo(patch, nl=False)
