"""Go's import paths, as names of a project's folders."""

import re
from pathlib import Path, PurePosixPath

from gaze.project.files import own_files
from gaze.project.limits import SOURCE_BYTES, read_text

_MODULE = re.compile(r'^\s*module\b[\s("`]*([^\s"`)]+)', re.MULTILINE)
_COMMENT = re.compile(r"//.*")


def module_path(folder: Path) -> str | None:
    """What the go.mod in the folder declares, if one can be read."""
    try:
        declared = _MODULE.search(_COMMENT.sub("", read_text(folder / "go.mod", SOURCE_BYTES)))
    except OSError:
        return None
    return declared[1] if declared else None


def folder_of_import(root: Path, import_path: str) -> Path | None:
    """In the module at or below `root` whose path is the longest start of it."""
    wanted = PurePosixPath(import_path)
    modules = (root / file for file in own_files(root).files if file.split("/")[-1] == "go.mod")
    folders = {
        len(path): module.parent / wanted.relative_to(path)
        for module in modules
        if (path := module_path(module.parent)) and wanted.is_relative_to(path)
    }
    return folders[max(folders)] if folders else None
