"""Functions and effects in the shape of gaze-py."""

import posixpath
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, structs

from gaze.compat.shapes.effects import SideEffect, side_effects
from gaze.model.code import Function


class Origin(NamedTuple):
    """The project's root, and the folder from which gaze-py names the files."""

    root: Path
    folder: Path

    def package(self, file: str) -> str:
        return posixpath.relpath((self.root / file).as_posix(), self.folder.as_posix())

    def absolute(self, place: str) -> str:
        return f"{self.root.as_posix()}/{place}"


class FileTarget(Struct, frozen=True, kw_only=True):
    package: str
    """The file, from PATH."""
    function: str
    receiver: str | None
    signature: str
    location: str


def target_of(function: Function, origin: Origin) -> FileTarget:
    package = origin.package(function.file)
    return FileTarget(
        package=package,
        function=function.short_name,
        receiver=function.receiver,
        signature=function.signature,
        location=f"{package}:{function.line}",
    )


def effects_of(
    function: Function, origin: Origin, *, classify: bool = True, verbose: bool = False
) -> tuple[SideEffect, ...]:
    package = origin.package(function.file)
    # gaze-py counts columns from 0, and an id is a hash of the location.
    effects = [
        structs.replace(each, sites=[structs.replace(s, column=s.column - 1) for s in each.sites])
        for each in function.effects
    ]
    renamed = structs.replace(function, file=package, package=package, effects=effects)
    return side_effects(renamed, classify=classify, verbose=verbose)


def confidence_range(function: Function) -> tuple[int, int] | None:
    found = [each.classification.confidence for each in function.effects if each.classification]
    return (min(found), max(found)) if found else None
