"""Finds settings that are meant for Gaze and stand where it does not read them."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from gaze.model.errors import Diagnostic, GazeError
from gaze.project.limits import SETTINGS_BYTES, read_text

SETTINGS_FILES = (".gaze.yaml", ".gaze.yml")

_ENDINGS = r"(rc|[._-]config)?(\.(ya?ml|toml|json|ini|cfg|conf))?(\.txt)?"
_SECTION = re.compile(r"(?im)^[ \t]*\[((?:tools?[.:])?gaze(?:[_-]?(?:py|contracts))?)[\].]")


def refuse_misnamed_file(proper: Collection[Path], keys: Collection[str]) -> None:
    """Such as `gaze.yaml`. One that names no key may be the project's own data, and is let be."""
    meant = min(proper)
    program = meant.stem.lstrip(".")
    names = {re.escape(key.rpartition(".")[2]).replace("_", "[_-]") for key in keys if "_" in key}
    names |= {key.partition(".")[0] for key in keys if "." in key}
    choice = "|".join(names)
    holds_key = rf'(?m)(^|[{{.\[])[ \t]*+"?({choice})"?[ \t]*[:=.\]]'
    for file in sorted(meant.parent.glob("*")):
        is_like = file not in proper and re.fullmatch(rf"(?i)\.?{program}{_ENDINGS}", file.name)
        if is_like and re.search(holds_key, _text(file)):
            if any(each.exists() and each.samefile(file) for each in proper):
                continue
            raise GazeError(
                f"{file} holds settings, and no file of that name is read. "
                f"Put them in {meant.name}, and remove it."
            )


def refuse_misnamed_section(root: Path) -> None:
    for name in ("pyproject.toml", "setup.cfg", "tox.ini"):
        for section in _SECTION.findall(_text(root / name)):
            if (name, section) != ("pyproject.toml", "tool.gaze"):
                raise GazeError(
                    f"{root / name}: [{section}] is not read. Put its settings under [tool.gaze] "
                    "in pyproject.toml, or in .gaze.yaml."
                )


def refuse_misnamed_variable(prefix: str, known: Collection[str]) -> None:
    """One that is unlike any of ours belongs to another program."""
    for variable, value in sorted(os.environ.items()):
        if variable.startswith(prefix) and variable not in known and value.strip():
            from difflib import get_close_matches

            name = variable.removeprefix(prefix)
            meant = [each for each in known if "_" in name and each.endswith(f"_{name}")]
            if meant := meant or get_close_matches(variable, known, 1, cutoff=0.92):
                raise GazeError(f"The variable {variable} is not read. Did you mean {meant[0]}?")


def settings_of_other_roots(root: Path, files: Collection[str]) -> Iterator[Diagnostic]:
    """Those further down, and those further up in the same repository."""
    others = [file for file in files if "/" in file and file.rpartition("/")[2] in SETTINGS_FILES]
    folders = [root, *root.parents]
    top = next((up for up, each in enumerate(folders) if os.path.lexists(each / ".git")), 0)
    if not any(os.path.lexists(root / name) for name in SETTINGS_FILES):
        above = ("../" * up + name for up in range(1, top + 1) for name in SETTINGS_FILES)
        others += [path for path in above if os.path.lexists(root / path)]
    for file in others:
        message = (
            f"{file} is not read, as only the settings at the project's root apply. "
            "Name it with --config, or run Gaze on its folder."
        )
        yield Diagnostic("unread-settings", message)


def _text(file: Path) -> str:
    try:
        return read_text(file, SETTINGS_BYTES) if file.is_file() else ""
    except OSError:
        return ""
