"""`gaze merge`."""

from dataclasses import replace
from pathlib import Path

import click

from gaze.cli import options
from gaze.model.plan import CHECK


@click.command("merge")
@click.argument("paths", nargs=-1, metavar="[FILE|FOLDER...]", type=options.absolute_path)
@options.report_options(
    verbose="Show every mutant, or every function and effect.",
    top="Show this many gaps, or functions with survivors; 0 shows all.",
)
@options.config_option
@options.gate_options
@options.baseline_options
@options.mutation_gate_options
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    output_format: str,
    verbose: bool,
    top: int,
    config: str | None,
    update_baseline: bool,
    gate_on_change: str | None,
) -> None:
    """Join the shards of one run of gaze check or gaze mutate, and apply the gates.

    A shard is a file from .gaze/results, or a report saved from --format=json. The default is
    the stored shards of the run that was split last. Nothing is deleted.

    Exit status: 0 passed, 1 a gate failed, 2 a shard is missing, repeated, stale or from another
    run.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import project_of
    from gaze.cli.printing import print_report
    from gaze.measure.merge import merge

    project = project_of((), config)
    plan = replace(CHECK, update_baseline=update_baseline, gate_on_change=gate_on_change)
    report = merge(project, [Path(path) for path in paths], plan)
    print_report(report, output_format, top=top, verbose=verbose, root=project.root)
    ctx.exit(report.exit_status)
