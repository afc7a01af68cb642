"""`gaze fix`."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from gaze.cli import options
from gaze.model.plan import FIX

if TYPE_CHECKING:
    from gaze.fix.edits import Proposal
    from gaze.fix.result import Result


@click.command("fix", cls=options.TestRunningCommand)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--apply", "applies", is_flag=True, help="Write the changed tests.")
@click.option(
    "-i", "--interactive", is_flag=True, help="Ask about each assertion, and write those taken."
)
@click.option("--mutants", is_flag=True, help="Kill surviving mutants instead of closing gaps.")
@options.format_option
@click.option("-v", "--verbose", is_flag=True, help="Also list each gap that no test runs.")
@options.function_option("-f", "--function")
@options.exclude_option
@click.option("--diff", metavar="REF", help="Only what changed since this git commit or branch.")
@options.budget_option
@options.config_option
@options.run_options
@options.label_options
@click.pass_context
def command(
    ctx: click.Context,
    /,
    paths: tuple[str, ...],
    applies: bool,
    interactive: bool,
    mutants: bool,
    output_format: str,
    verbose: bool,
    config: str | None,
    **choice: Any,
) -> None:
    """Write the assertions that the tests lack, prove them, and print them as a diff.

    PATH chooses the code whose gaps to close. No file is written without --apply or
    --interactive. Arguments after -- go to pytest.

    Exit status: 0 done, whether or not gaps are left, 2 bad usage or could not measure,
    130 interrupted.
    """
    if interactive and not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        ctx.fail("--interactive needs a terminal; read the diff and use --apply instead.")
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import project_of
    from gaze.fix import text
    from gaze.fix.apply import apply
    from gaze.fix.edits import encoded
    from gaze.fix.pipeline import find_fixes
    from gaze.report.diagnostics import render_diagnostics
    from gaze.report.json import render_json
    from gaze.report.progress import terminal_progress
    from gaze.report.terminal import write

    project = project_of(paths, config)
    plan = replace(FIX, faults="mutants" if mutants else "effects", **choice)
    with terminal_progress() as progress:
        result = find_fixes(project, plan, progress)
    taken = _chosen(result) if interactive else list(result.closes)
    if applies or interactive:
        apply(project.root, result.draft(taken))
    report = result.report(taken, applied=bool(taken) and (applies or interactive))
    if output_format == "json":
        write(render_json(report))
    elif sys.stdout.isatty():
        write("" if interactive else text.coloured(report.diff))
    else:
        click.echo(encoded(report.diff), nl=False)
    diagnostics = render_diagnostics(report.diagnostics, everything=True)
    write(diagnostics + text.summary(report, verbose), err=True)


def _chosen(result: "Result") -> "list[Proposal]":
    from gaze.fix.diff import unified_diff
    from gaze.fix.edits import decoded
    from gaze.fix.text import coloured
    from gaze.report.terminal import printable, write

    taken, proposals = [], list(result.closes)
    for position, proposal in enumerate(proposals):
        names = ", ".join(dict.fromkeys(each.function.name for each in result.closes[proposal]))
        write(coloured(decoded(unified_diff(result.draft([proposal])))), err=True)
        answer = ""
        while answer not in ("y", "n", "a", "q"):
            question = f"({position + 1}/{len(proposals)}) Checks {printable(names)}. Take it?"
            write(f"{question} [y]es, [n]o, [a]ll the rest, [q]uit: ", err=True)
            answer = (sys.stdin.readline() or "q").strip().lower()[:1]
        taken += {"y": [proposal], "a": proposals[position:]}.get(answer, [])
        if answer in ("a", "q"):
            break
    return taken
