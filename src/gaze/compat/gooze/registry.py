"""`gooze report push` and `gooze report pull`."""

from pathlib import Path

import click

from gaze.cli.options import given_settings
from gaze.cli.registry import address_options
from gaze.compat.gooze import flags
from gaze.compat.gooze.log import open_log
from gaze.compat.gooze.settings import GoozeSettings, load
from gaze.compat.gooze.shapes.folder import ReportsFolder
from gaze.extras.registry.address import parse_address
from gaze.project.discovery import project_root
from gaze.report.terminal import printable, write

_PASSWORD_HELP = (
    "The password comes from GOOZE_REGISTRY_USERNAME and GOOZE_REGISTRY_PASSWORD, or else from "
    "docker login."
)


@click.command("push", epilog=_PASSWORD_HELP)
@address_options
@flags.global_options
@click.pass_context
def push(ctx: click.Context, reference: str, plain_http: bool, insecure: bool) -> None:
    """Upload the reports and the cache to REF, which is HOST/REPOSITORY:TAG."""
    from gaze.compat.gooze.shapes.artifact import push_reports

    address = parse_address(reference, plain_http=plain_http, insecure=insecure)
    settings = load(given_settings(ctx))
    with open_log(settings.log, f"report push {reference}"):
        push_reports(ReportsFolder(Path(settings.output)), _cached_project(settings), address)
    write(f"Pushed {printable(settings.output)} to {reference}\n")


@click.command("pull", epilog=_PASSWORD_HELP)
@address_options
@flags.global_options
@click.pass_context
def pull(ctx: click.Context, reference: str, plain_http: bool, insecure: bool) -> None:
    """Download the reports and the cache from REF, so that the next run starts warm."""
    from gaze.compat.gooze.shapes.artifact import pull_reports

    address = parse_address(reference, plain_http=plain_http, insecure=insecure)
    settings = load(given_settings(ctx))
    with open_log(settings.log, f"report pull {reference}"):
        pull_reports(ReportsFolder(Path(settings.output)), _cached_project(settings), address)
    write(f"Pulled {reference} into {printable(settings.output)}\n")


def _cached_project(settings: GoozeSettings) -> Path | None:
    return None if settings.no_cache else project_root()
