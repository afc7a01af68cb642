"""The files that `--write` names. They are vetted before any test runs."""

import os
import re
import stat
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from gaze.report.formats import FORMATS

if TYPE_CHECKING:
    from gaze.model.project import Project

_OPENING_BYTES = 4096
_SOURCE_SUFFIXES = (".py", ".go")
_DESTINATIONS = "gaze.destinations"


class Destination(NamedTuple):
    format: str
    path: Path


def destinations() -> tuple[Destination, ...]:
    """Those of the command that is running."""
    ctx = click.get_current_context(silent=True)
    return ctx.meta.get(_DESTINATIONS, ()) if ctx else ()


def record_destinations(
    ctx: click.Context, param: click.Parameter, arguments: tuple[str, ...]
) -> None:
    if ctx.resilient_parsing:
        return
    chosen: dict[Path, Destination] = {}
    for argument in arguments:
        name, _, path = argument.partition("=")
        if name not in FORMATS or path in ("", "-"):
            raise click.BadParameter(
                f"{argument!r} is not FORMAT=PATH. The formats are {', '.join(FORMATS)}."
            )
        # Shells do not expand a ~ that follows `=`.
        named = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's can raise)
        destination = Destination(name, Path(os.path.realpath(named.parent)) / named.name)
        obstacle = "it is a folder" if path.endswith("/") else obstacle_to(destination)
        if destination.path in chosen:
            obstacle = "it is named twice"
        if obstacle:
            raise click.BadParameter(f"cannot write {path}: {obstacle}. Name another file.")
        chosen[destination.path] = destination
    ctx.meta[_DESTINATIONS] = tuple(chosen.values())


def obstacle_to(destination: Destination) -> str | None:
    path = destination.path
    if path.suffix in _SOURCE_SUFFIXES:
        return "that is the name of a source file"
    try:
        nearest = next(folder for folder in path.parents if os.path.lexists(folder))
        tempfile.TemporaryFile(dir=nearest).close()
        try:
            mode = path.lstat().st_mode
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(mode):
            return "it is a folder, a link or a device"
        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES).decode(errors="replace")
    except OSError as error:
        return error.strerror
    if opening and not re.match(FORMATS[destination.format].opening, opening, re.DOTALL):
        return f"it exists, and is not a {destination.format} report of Gaze's that may be replaced"
    return None


def own_output(project: "Project") -> dict[str, Any]:
    """Settings that keep the reports out of the next run.

    Taken for a part of the project, a report would void the cache, and one in Markdown would be
    read as the documentation of the functions that it names.
    """
    paths = [each.path for each in destinations() if each.path.is_relative_to(project.root)]
    files = [path.relative_to(project.root).as_posix() for path in paths]
    settings = project.settings
    return {
        "paths.not_copied": [*settings.paths.not_copied, *(f"^{re.escape(f)}$" for f in files)],
        "classification.doc_scan.exclude": [
            *settings.classification.doc_scan.exclude,
            *("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", file) for file in files),
        ],
    }
