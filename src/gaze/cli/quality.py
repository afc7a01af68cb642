"""`gaze quality`."""

import time
from dataclasses import replace

import click

from gaze.cli import go_options, options
from gaze.model.plan import QUALITY, evidence_for


@click.command("quality", cls=options.TestRunningCommand)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@options.report_options(
    verbose="Show every function, effect and unmapped assertion, and each signal's reasoning.",
    top="Show this many gaps in the text report; 0 shows all.",
)
@options.function_option("--target")
@options.unexported_option
@options.exclude_option
@options.config_option
@options.label_options
@options.contract_coverage_gate
@options.over_specification_gate("0 turns the gate off.")
@click.option(
    "--prove",
    is_flag=True,
    help="Run the tests, and take the verdicts from probes. The options after --python need it.",
)
@options.run_options
@go_options.not_offered("--analyzer", "--language", "--ai-mapper", "--ai-mapper-model")
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    output_format: str,
    verbose: bool,
    top: int,
    functions: tuple[str, ...],
    include_unexported: bool,
    config: str | None,
    prove: bool,
) -> None:
    """Trace each assertion to the effects that it checks, and show what is missed or fragile.

    Without --prove, none of the project is imported or run. PATH names the code to measure; its
    tests are found wherever they are.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import measure_with_progress, project_of, zero_turns_off
    from gaze.cli.printing import print_quality

    started = time.time()
    plan = replace(
        QUALITY,
        evidence=evidence_for(prove=prove),
        functions=functions,
        public_only=not include_unexported,
    )
    quality = measure_with_progress(zero_turns_off(project_of(paths, config)), plan).quality
    print_quality(quality, output_format, started, top=top, verbose=verbose)
    ctx.exit(quality.report.exit_status)
