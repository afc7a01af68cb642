"""`gazepy quality`."""

from dataclasses import replace

import click

from gaze.cli import options
from gaze.model.plan import QUALITY

_GAPS_SHOWN = 5


@click.command("quality")
@click.argument("path")
@options.format_option
@click.option("--tests", metavar="PATH", help="Read only the tests in this file or folder.")
@options.function_option("--target")
@click.option("-v", "--verbose", is_flag=True, help="Show every effect, and why it has its label.")
@click.option(
    "--include-unexported/--no-include-unexported",
    default=True,
    help="Whether private functions are measured. Default: they are.",
)
@options.config_option
@options.label_options
@options.contract_coverage_gate
@click.option(
    "--max-over-specification",
    "max_share",
    metavar="PERCENT",
    type=options.Number(0, 100),
    help="Fail if a larger share of the mapped assertions check only incidental effects. "
    "0 turns the gate off.",
)
@click.pass_context
def command(
    ctx: click.Context,
    path: str,
    output_format: str,
    tests: str | None,
    functions: tuple[str, ...],
    verbose: bool,
    include_unexported: bool,
    config: str | None,
    max_share: float | None,
) -> None:
    """Trace each assertion to the effects in PATH that it checks. Runs none of the project.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure.
    """
    # Imported here so that help and usage errors come at once.
    from msgspec import structs

    from gaze.cli.measuring import measure_with_progress, project_of, zero_turns_off
    from gaze.cli.printing import print_document, print_quality_text
    from gaze.compat.gazepy.place import ONLY_PYTHON, origin_of, tests_setting
    from gaze.compat.gazepy.shapes.quality import quality_document
    from gaze.project.flags import with_flags
    from gaze.score.gates import over_specified_share_gate

    project = project_of([path], config, ONLY_PYTHON)
    settings = tests_setting(project, tests)
    if max_share == 0:
        # As a count, 0 also turns the gate off, and brings the notice that says so.
        settings["gates.max_over_specification"] = 0
    plan = replace(QUALITY, functions=functions, public_only=not include_unexported)
    quality = measure_with_progress(zero_turns_off(with_flags(project, settings)), plan).quality
    report = quality.report
    if max_share:
        gate = over_specified_share_gate(report.over_specification, max_share, report.diagnostics)
        others = (each for each in report.gates if each.name != gate.name)
        report = structs.replace(report, gates=(*others, gate))
        quality = structs.replace(quality, report=report)
    if output_format == "json":
        document = quality_document(quality, origin_of(project), verbose=verbose)
        print_document(document, report, verbose=verbose)
    else:
        print_quality_text(quality, top=_GAPS_SHOWN, verbose=verbose)
    ctx.exit(report.exit_status)
