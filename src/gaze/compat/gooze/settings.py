"""The keys of gooze.yaml, and the settings of ours that they stand for."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from gaze.cli.destinations import own_output
from gaze.compat.gooze.shapes.folder import OWN_FILES
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.project import Project
from gaze.model.settings import Count, Gates, Percent, Positive, Section
from gaze.project.settings import load_foreign
from gaze.report.diagnostics import render_diagnostics
from gaze.report.formats import FORMATS
from gaze.report.terminal import write

FILE = Path("gooze.yaml")
_NO_UPDATE_CHECK = Diagnostic(
    "no-update-check",
    "`no-update-check: false` is refused: this gooze never checks for updates; remove the setting",
)

Name = Annotated[str, Meta(min_length=1)]


class Paths(Section, frozen=True):
    exclude: tuple[str, ...] = ()


class Run(Section, frozen=True):
    parallel: Annotated[int, Meta(ge=1)] = 1
    mutation_timeout: Positive | str = 120
    coverage_profile: str = ""
    diff: str = ""
    mutagens: tuple[str, ...] = ()
    test_flags: str = ""


class DiffThreshold(Section, frozen=True):
    total: Percent = 0
    average: Percent = 0
    file: Percent = 0


class Threshold(DiffThreshold, frozen=True):
    max_survivors: Count = 0
    diff: DiffThreshold = field(default_factory=DiffThreshold)


class Report(Section, frozen=True):
    format: str = "text"


class Log(Section, frozen=True):
    filename: str = ".gooze.log"
    level: Literal["debug", "info", "warn", "warning", "error"] | int = "info"
    verbose: bool = False
    max_size: Count = 10
    max_backups: Count = 3
    max_age: Count = 0
    """In days."""
    compress: bool = False

    @property
    def path(self) -> Path:
        return Path(self.filename or Log().filename)


class GoozeSettings(Section, frozen=True):
    version: Literal[1] = 1
    output: Name = ".gooze-reports"
    no_cache: bool = False
    no_update_check: bool = True
    paths: Paths = field(default_factory=Paths)
    run: Run = field(default_factory=Run)
    threshold: Threshold = field(default_factory=Threshold)
    report: Report = field(default_factory=Report)
    log: Log = field(default_factory=Log)

    @property
    def gates(self) -> Gates:
        return Gates(
            threshold_total=self.threshold.total or None,
            threshold_file=self.threshold.file or None,
            threshold_max_survivors=self.threshold.max_survivors or None,
        )


def load(flags: Mapping[str, object]) -> GoozeSettings:
    settings = load_foreign(GoozeSettings(), FILE, "GOOZE_", flags)
    if settings.threshold.average or settings.threshold.diff != DiffThreshold():
        raise GazeError(
            "`threshold.average` and `threshold.diff` are gates that this gooze lacks; set them "
            "to 0. To gate a change, use --diff with --threshold-total"
        )
    if settings.report.format not in FORMATS:
        raise GazeError(
            f"`report.format` cannot be {settings.report.format!r}; "
            f"name one of {', '.join(FORMATS)}"
        )
    if not settings.no_update_check:
        # It is Gooze's default, so to stop here would turn away the files that Gooze writes.
        write(render_diagnostics([_NO_UPDATE_CHECK], everything=True), err=True)
    return settings


def engine_settings(settings: GoozeSettings, project: Project) -> dict[str, object]:
    """By our dotted keys. None leaves the choice to the project's own settings."""
    try:
        test_flags = shlex.split(settings.run.test_flags)
    except ValueError as error:
        raise GazeError(f"cannot split --test-flags into words: {error}") from error
    not_copied = own_output(project)["paths.not_copied"]
    chosen = {
        "paths.exclude": settings.paths.exclude,
        "mutate.mutagens": settings.run.mutagens,
        "run.test_args": test_flags,
    }
    return {
        **{key: list(values) for key, values in chosen.items() if values},
        "paths.not_copied": [*not_copied, *_own_output(settings, project)],
        "paths.languages": ["go"],
        "run.own_package_only": True,
        "run.jobs": settings.run.parallel,
        "run.mutation_timeout": settings.run.mutation_timeout,
        "run.cache": False if settings.no_cache else None,
    }


def _own_output(settings: GoozeSettings, project: Project) -> list[str]:
    """Taken for a part of the project, the reports and the log would void the cache each run."""
    folder, log = (
        os.path.relpath(path.resolve(), project.root)
        for path in (Path(settings.output), settings.log.path)
    )
    prefix = "" if folder == "." else f"{re.escape(folder)}/"
    output = project.root / folder
    held = (path.relative_to(output).as_posix() for path in output.rglob("*") if not path.is_dir())
    # Even the folder's name would tell the first run from the second.
    is_all_ours = all(re.fullmatch(OWN_FILES, name) for name in held)
    reports = f"^{re.escape(folder)}$" if is_all_ours else f"^{prefix}{OWN_FILES}$"
    return [reports, rf"^{re.escape(log)}(\.\d+(\.gz)?)?$"]
