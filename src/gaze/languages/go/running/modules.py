"""Makes go.mod and go.work mean in the copy what they mean in the user's folder."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from gaze.project.digests import digest

_COMMENT = re.compile(r"(?<!\S)//.*")
_PATH = re.compile(
    r'"((?:\.\.?|(?=/))(?:/[^"\n]*)?)"|(?<!\S)((?:\.\.?|(?=/[^/]))(?:/[^\s)]*)?)(?![^\s)])'
)


class Modules:
    def __init__(self, root: Path, folders: Iterable[str], levels_copied: int) -> None:
        """The copy has links to the project's neighbours, so many levels up."""
        self.files: dict[str, bytes] = {}
        """What to write in the copy."""
        self._root = root
        self._top = (root, *root.parents)[min(levels_copied, len(root.parents))]
        self._is_in_workspace: dict[str, bool] = {}
        for folder in folders:
            module, workspace = Path(os.path.normpath(root / folder)), _workspace_of(root / folder)
            self._is_in_workspace[folder] = workspace is not None and module in _used(workspace)
            if module.is_relative_to(root) and not (module / "vendor/modules.txt").exists():
                self._copy(module / "go.mod", module / "go.mod")
            if workspace and workspace.is_relative_to(root) and workspace.name == "go.work":
                self._copy(workspace, workspace)
            elif workspace and self._is_in_workspace[folder]:
                self._copy(workspace, root / "go.work")
                self._copy(Path(f"{workspace}.sum"), root / "go.work.sum")

    def variables(self, module: str) -> dict[str, str]:
        """`go` refuses to work in a module that the workspace around it does not use."""
        return {"GOWORK": "" if self._is_in_workspace.get(module) else "off"}

    def state(self) -> str:
        return digest(self.files, self._is_in_workspace)

    def _copy(self, source: Path, destination: Path) -> None:
        def moved(found: re.Match[str]) -> str:
            path = Path(os.path.normpath(source.parent / (found[1] or found[2])))
            is_inside = path.is_relative_to(self._root)
            is_absolute = (found[1] or found[2]).startswith("/")
            still_leads_there = not is_inside if is_absolute else path.is_relative_to(self._top)
            if source == destination and still_leads_there:
                return found[0]
            relative = f"./{os.path.relpath(path, destination.parent)}"
            return json.dumps(relative if is_inside else str(path), ensure_ascii=False)

        text = _read(source)
        changed = _PATH.sub(moved, text)
        if changed != text or (text and source != destination):
            self.files[destination.relative_to(self._root).as_posix()] = os.fsencode(changed)


def _read(path: Path) -> str:
    return _COMMENT.sub("", os.fsdecode(path.read_bytes())) if path.is_file() else ""


def _workspace_of(module: Path) -> Path | None:
    given = os.environ.get("GOWORK") or "auto"
    if given != "auto":
        return None if given == "off" else Path(given).resolve()
    module = Path(os.path.normpath(module))
    files = (folder / "go.work" for folder in (module, *module.parents))
    return next((file for file in files if file.is_file()), None)


def _used(workspace: Path) -> set[Path]:
    lines = (line for line in _read(workspace).splitlines() if "=>" not in line)
    words = (word for line in lines for word in re.findall(r'"[^"]*"|[^\s()]+', line))
    return {(workspace.parent / word.strip('"')).resolve() for word in words}
