"""`gaze report`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gaze.cli import go_options, options
from gaze.model.plan import REPORT, evidence_for

if TYPE_CHECKING:
    from gaze.measure.health import Findings
    from gaze.report.health.digest import Digest, Narrative

_TIMEOUT_SECONDS = 600

FORMATS = click.Choice(["text", "markdown", "json"])

model_option = options.option_group(
    options.setting(
        "ai.model", "--model", metavar="NAME", help="The model. With no provider, one of Ollama's."
    )
)
coverprofile_option = options.option_group(
    click.option(
        "--coverprofile",
        metavar="FILE",
        type=options.absolute_path,
        help="Read line coverage from this file, and run nothing.",
    )
)


@click.command("report", cls=options.TestRunningCommand)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option(
    "--format",
    "output_format",
    type=click.Choice([*FORMATS.choices, "html"]),
    default="text",
    help="The form of the report. Default: text.",
)
@click.option(
    "--ai",
    "provider",
    type=click.Choice(["claude", "gemini", "opencode", "ollama", "vertex", "none"]),
    help="Who adds a narrative. none overrides the settings.",
)
@model_option
@options.setting(
    "ai.timeout", "--ai-timeout", metavar="DURATION", help="Wait this long for it. Default: 10m."
)
@coverprofile_option
@click.option("--prove", is_flag=True, help="Take the verdicts from probes, and not from syntax.")
@click.option(
    "--stored",
    is_flag=True,
    help="Use the last results of gaze check and gaze mutate, or those saved in each PATH, and "
    "run nothing.",
)
@options.exclude_option
@options.config_option
@options.gate_options
@options.threshold_options
@options.run_options
@go_options.test_short_option
@go_options.not_offered("--analyzer", "--language", "--sections")
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    output_format: str,
    provider: str | None,
    coverprofile: str | None,
    prove: bool,
    stored: bool,
    test_short: bool,
    config: str | None,
) -> None:
    """Summarise the project's health: risk, test quality, classification and what to do first.

    No model is needed. One that is chosen adds a narrative, and changes no figure or gate. The
    tests run once, for line coverage; arguments after -- go to the test runner.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage, could not measure or the provider failed,
    130 interrupted.
    """
    # Imported here so that help and usage errors come at once.

    from gaze.cli.measuring import project_of
    from gaze.compat.shapes.report import report_document
    from gaze.extras.assist.narrative import narrate, provider_of
    from gaze.measure import measure
    from gaze.measure.health import Findings, recall
    from gaze.model.settings import Ai
    from gaze.project.documents import scan_documents
    from gaze.report.health.digest import digest_of
    from gaze.report.health.layout import render_html
    from gaze.report.progress import terminal_progress

    started, flags = time.time(), options.given_settings(ctx)
    if stored and (
        prove
        or coverprofile
        or test_short
        or any(not k.startswith(("ai.", "gates.")) for k in flags)
    ):
        raise click.UsageError(
            "--stored measures nothing; give it only a format, gates and a provider.", ctx
        )
    chosen = {} if provider == "none" else {"ai.provider": provider}
    project = project_of(() if stored else paths, config, chosen)
    if test_short:
        project = go_options.with_short_tests(project, coverprofile)
    ai = Ai() if provider == "none" else project.settings.ai
    if not provider_of(ai) and any(key.startswith("ai.") for key in flags):
        raise click.UsageError("--model and --ai-timeout need a provider; name one with --ai.", ctx)
    with terminal_progress() as progress:
        if stored:
            findings = recall(project, [Path(path) for path in paths])
        else:
            file = Path(coverprofile) if coverprofile else None
            plan = replace(REPORT, evidence=evidence_for(prove=prove), coverage_file=file)
            findings = Findings.of(measure(project, plan, progress))
        digest = digest_of(findings)
        narrative = narrate(digest, ai, _TIMEOUT_SECONDS, progress)
    document: object = None
    if output_format == "json":
        document = report_document(findings, digest, narrative, scan_documents(project), started)
    elif output_format == "html":
        documents, _ = scan_documents(project)
        measured_at = findings.stored_at or started
        document = render_html(digest, narrative, documents, project.root.name, measured_at)
    ctx.exit(publish(findings, digest, narrative, output_format, document))


def publish(
    findings: "Findings",
    digest: "Digest",
    narrative: "Narrative | None",
    output_format: str,
    document: object,
) -> int:
    """Print the report, add it to GitHub's step summary, and return the exit status.

    `document` is what JSON encodes, or the text of the HTML page.
    """
    from gaze.model.exit_status import ExitStatus
    from gaze.model.report import exit_status_of
    from gaze.report import terminal
    from gaze.report.ci.summary import append_step_summary
    from gaze.report.diagnostics import render_diagnostics, render_error
    from gaze.report.health.layout import failure_message, render_markdown, render_text
    from gaze.report.json import render_json
    from gaze.report.text.parts import gate_lines

    markdown = render_markdown(digest, narrative)
    if output_format == "text":
        terminal.write(render_text(digest, narrative, width=terminal.report_width()))
    else:
        page = markdown if output_format == "markdown" else document
        terminal.write(page if isinstance(page, str) else render_json(document))
        terminal.write("".join(f"{line}\n" for line in gate_lines(digest.gates)), err=True)
    notes = [*findings.diagnostics, *append_step_summary(markdown)]
    terminal.write(render_diagnostics(notes, everything=True), err=True)
    status = exit_status_of(digest.gates)
    if narrative and narrative.error:
        terminal.write(render_error(failure_message(narrative.error)), err=True)
        # A job that forgives a provider's failure must still see a gate's.
        return status or ExitStatus.NOT_MEASURED
    return status
