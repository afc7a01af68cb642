"""`gooze run`."""

from dataclasses import replace
from pathlib import Path

import click

from gaze.cli.options import allow_server_option, given_settings, setting
from gaze.compat.gooze import flags
from gaze.model.plan import ESTIMATE, MUTATE


@click.command("run")
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@setting(
    "run.parallel",
    "-p",
    "--parallel",
    metavar="N",
    type=click.IntRange(min=1),
    help="Workers to run at once. Default: 1.",
)
@click.option(
    "-s", "--shard", metavar="I/N", help="Only part I of N, counted from 0, into shard_I."
)
@setting(
    "run.mutation_timeout",
    "--mutation-timeout",
    metavar="SECONDS",
    help="The most that one mutant may take. Default: 120.",
)
@setting(
    "run.coverage_profile",
    "--coverage-profile",
    metavar="FILE",
    help="Mutants that this Go coverage profile shows unreached are not run.",
)
@click.option("--estimate", is_flag=True, help="Count the mutants, and run no tests.")
@setting("run.diff", "--diff", metavar="REF", help="Only what changed since this git ref.")
@setting(
    "run.mutagens",
    "--mutagens",
    metavar="A,B",
    multiple=True,
    help="Only these operators. Default: all.",
)
@setting(
    "run.test_flags",
    "--test-flags",
    metavar="FLAGS",
    help="For go test, such as '-short -tags=db'.",
)
@allow_server_option
@flags.gate_options
@flags.global_options
@click.pass_context
def command(ctx: click.Context, paths: tuple[str, ...], shard: str | None, estimate: bool) -> None:
    """Mutate the Go code in each PATH, ./... by default, and write the reports.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import measure_with_progress
    from gaze.cli.printing import print_estimate, require_plain
    from gaze.compat.gooze.ending import conclude
    from gaze.compat.gooze.log import open_log
    from gaze.compat.gooze.settings import engine_settings, load
    from gaze.compat.gooze.shapes.documents import documents_of
    from gaze.compat.gooze.shapes.folder import ReportsFolder
    from gaze.compat.gooze.untested import with_untested_as_survivors
    from gaze.measure.stored import source_digests
    from gaze.project.discovery import open_project
    from gaze.project.flags import with_flags
    from gaze.report.terminal import write

    given = given_settings(ctx)
    if estimate and any(value for key, value in given.items() if key.startswith("threshold.")):
        ctx.fail("--estimate runs no tests, so it cannot apply a threshold.")
    servers = given.pop("run.allow_server", None)
    settings = load(given)
    if estimate:
        # A format in gooze.yaml is meant for the reports, and should not bar an estimate.
        require_plain(str(given.get("report.format", "text")), "--estimate")
    profile, paths = settings.run.coverage_profile, paths or ("./...",)
    project = open_project(paths)
    project = with_flags(
        project, engine_settings(settings, project) | {"run.allow_server": servers}
    )
    plan = replace(
        ESTIMATE if estimate else MUTATE,
        diff=settings.run.diff or None,
        shard=shard,
        coverage_file=Path(profile).absolute() if profile else None,
    )
    with open_log(settings.log, "run") as log:
        if estimate:
            form = "json" if settings.report.format == "json" else "text"
            counted = measure_with_progress(project, plan).estimate
            print_estimate(counted, form, verbose=settings.log.verbose)
            return
        folder = ReportsFolder(Path(settings.output))
        folder.require_writable()
        sources = source_digests(project.root, project.files)
        report = measure_with_progress(project, plan).mutation
        report = with_untested_as_survivors(report, project.root)
        if stamp := report.scope.shard:
            folder = folder.shard(stamp.index)
            write(f"This shard goes to {folder.path}, for gooze report merge.\n", err=True)
        folder.write(report, sources, documents_of(report, project.root))
        ctx.exit(conclude(report, settings, log, root=project.root))
