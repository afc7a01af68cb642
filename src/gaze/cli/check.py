"""`gaze check`."""

from pathlib import Path

import click

from gaze.cli import destinations, options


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
@options.gate_options
@options.baseline_options
@options.threshold_options
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    output_format: str,
    verbose: bool,
    top: int,
    static: bool,
    functions: tuple[str, ...],
    diff: str | None,
    shard: str | None,
    config: str | None,
    update_baseline: bool,
    gate_on_change: str | None,
) -> None:
    """Break each effect of each function, and see whether a test's assertion notices.

    With no PATH, the project around the working directory is checked. Its files are never
    written. Arguments after -- go to pytest.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from gaze import api
    from gaze.cli.printing import print_report
    from gaze.report.progress import terminal_progress

    file, settings = Path(config) if config else None, options.given_settings(ctx)
    if static and update_baseline:
        raise click.UsageError("--update-baseline needs line coverage, which --static lacks.", ctx)
    root, own_output = destinations.prepare(paths, file, output_format)
    settings |= own_output
    if static:
        report = api.check_static(
            paths,
            config=file,
            functions=functions,
            diff=diff,
            shard=shard,
            gate_on_change=gate_on_change,
            settings=settings,
        )
    else:
        with terminal_progress() as progress:
            report = api.check(
                paths,
                config=file,
                functions=functions,
                diff=diff,
                shard=shard,
                update_baseline=update_baseline,
                gate_on_change=gate_on_change,
                settings=settings,
                progress=progress,
            )
    print_report(report, output_format, top=top, verbose=verbose, root=root)
    ctx.exit(report.exit_status)
