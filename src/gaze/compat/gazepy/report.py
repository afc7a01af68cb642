"""`gazepy report`."""

import os
import time
from dataclasses import replace
from pathlib import Path

import click

from gaze.cli import options
from gaze.cli import report as shared
from gaze.model.plan import REPORT

_TIMEOUT_SECONDS = 120
_TIP = (
    "gazepy: tip: for a narrative, give --model or set ai.provider in .gaze.yaml; for a report "
    "without a model, give --format text\n"
)


@click.command("report")
@click.argument("path")
@click.option(
    "--format",
    "output_format",
    type=shared.FORMATS,
    help="The form of the report. Default: text if there is a narrative, and otherwise json.",
)
@shared.model_option
@shared.coverprofile_option
@options.load_gates("0 allows none.")
@options.contract_coverage_gate
@click.option("--tests", metavar="PATH", help="Use only the tests in this file or folder.")
@click.pass_context
def command(
    ctx: click.Context,
    path: str,
    output_format: str | None,
    coverprofile: str | None,
    tests: str | None,
) -> None:
    """Report on the functions in PATH, with a narrative if a provider is set.

    The provider comes from `ai` in the settings, then GAZEPY_AI_PROVIDER and the like.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage, could not measure or the provider failed,
    130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from msgspec import structs

    from gaze.compat.gazepy.place import ONLY_PYTHON, origin_of, tests_setting
    from gaze.compat.gazepy.shapes.crap import crap_document
    from gaze.compat.gazepy.shapes.results import NarratedResults
    from gaze.extras.assist.narrative import narrate
    from gaze.measure import measure
    from gaze.measure.health import Findings
    from gaze.project.discovery import open_project
    from gaze.project.flags import with_flags
    from gaze.project.settings import load_foreign
    from gaze.report import terminal
    from gaze.report.health.digest import digest_of
    from gaze.report.progress import terminal_progress

    started, project = time.time(), open_project([path])
    # gaze-py has variables of its own for `ai`, but no file of its own.
    ai = load_foreign(project.settings.ai, Path(os.devnull), "GAZEPY_AI_", {})
    flags = ONLY_PYTHON | tests_setting(project, tests) | options.given_settings(ctx)
    project = structs.replace(project, settings=structs.replace(project.settings, ai=ai))
    project = with_flags(project, flags)
    with terminal_progress() as progress:
        file = Path(coverprofile) if coverprofile else None
        findings = Findings.of(measure(project, replace(REPORT, coverage_file=file), progress))
        digest = digest_of(findings)
        narrative = narrate(digest, project.settings.ai, _TIMEOUT_SECONDS, progress)
    assert findings.risk
    results = crap_document(findings.risk, origin_of(project), started)
    document = (
        NarratedResults(results.results, results.summary, narrative) if narrative else results
    )
    form = output_format or ("text" if narrative and narrative.text else "json")
    status = shared.publish(findings, digest, narrative, form, document)
    if narrative is None and form == "json":
        terminal.write(_TIP, err=True)
    ctx.exit(status)
