"""`gooze report`, with its `view` and `merge`."""

from pathlib import Path

import click
from msgspec import structs

from gaze.cli.browsing import browse_report, given_options, has_terminal
from gaze.cli.options import given_settings
from gaze.cli.printing import print_staleness
from gaze.compat.gooze import flags, registry
from gaze.compat.gooze.ending import conclude
from gaze.compat.gooze.log import open_log
from gaze.compat.gooze.settings import load
from gaze.compat.gooze.shapes.folder import ReportsFolder
from gaze.measure.merge import merge_shards
from gaze.measure.stored import changed_since
from gaze.model.errors import GazeError
from gaze.model.mutation_report import MutationReport
from gaze.model.settings import Settings
from gaze.project.discovery import open_project


@click.group("report")
@flags.global_options
def command() -> None:
    """View the stored reports, merge shards, or keep them in a registry."""


command.add_command(registry.push)
command.add_command(registry.pull)


@command.command("view")
@flags.gate_options
@flags.global_options
@click.pass_context
def view(ctx: click.Context) -> None:
    """Browse the reports of the last run or merge; then print them and apply the gates.

    Off a terminal, or with --format or --write, they are only printed.
    """
    settings = load(given_settings(ctx))
    with open_log(settings.log, "report view") as log:
        report, stored = ReportsFolder(Path(settings.output)).read()
        changed = changed_since(open_project(), stored)
        asked = settings.report.format != "text" or {"--format", "--write"} & given_options(ctx)
        if has_terminal() and not asked:
            # The stored gates are not the ones that apply now.
            browse_report(structs.replace(report, gates=()), changed)
        print_staleness(changed)
        ctx.exit(conclude(report, settings, log, changed=changed, stored_in=stored.path))


@command.command("merge")
@flags.gate_options
@flags.global_options
@click.pass_context
def merge(ctx: click.Context) -> None:
    """Fold every shard_I into the reports folder, remove them, and apply the gates."""
    settings = load(given_settings(ctx))
    folder = ReportsFolder(Path(settings.output))
    with open_log(settings.log, "report merge") as log:
        shards = folder.shards()
        if not shards:
            raise GazeError(f"{folder.path} holds no shards; run gooze run --shard I/N for each I")
        stored = [shard.read()[1] for shard in shards]
        report = merge_shards(open_project(), stored, Settings())
        assert isinstance(report, MutationReport)
        documents = {name: each for shard in shards for name, each in shard.documents().items()}
        folder.write(report, stored[0].sources, documents)
        for shard in shards:
            shard.remove()
        ctx.exit(conclude(report, settings, log))
