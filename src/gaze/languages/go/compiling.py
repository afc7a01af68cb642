"""Names the packages that do not type-check, where a toolchain is at hand. It runs none of them."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from gaze.languages.go.constraints import current_build
from gaze.languages.go.layout import Layout, Package, folder_of
from gaze.languages.go.source import SourceCache
from gaze.model.errors import Diagnostic
from gaze.model.project import Project

# Nothing is to be fetched, and nothing written in the project.
_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local"}
_LIST = ("list", "-e", "-export", "-test", "-mod=readonly", "-buildvcs=false", "-toolexec=")
_LISTING = '{{if .Error}}{{.Dir}}{{"\\x00"}}{{.Error.Err}}{{"\\x00"}}{{end}}'
_ERROR = re.compile(r"^(?:.*/)?([^/\n]+\.go):(\d+):\d+: (.*)", re.MULTILINE)


def type_errors(project: Project, layout: Layout, sources: SourceCache) -> list[Diagnostic]:
    """A package whose imports are not on this machine cannot be judged."""
    go = shutil.which("go")
    measured = {folder_of(file) for file in layout.measured}
    packages = [each for each in layout.packages if each.folder in measured]
    by_folder = {
        (project.root / each.folder).resolve(): each for each in packages if _parses(each, sources)
    }
    found = {
        by_folder[folder].folder: not_compiling(by_folder[folder], output)
        for module in sorted({each.module for each in packages})
        for folder, output in (_failures(go, project, module) if go else ())
        if folder in by_folder and _ERROR.search(output)
    }
    return list(found.values())


def _parses(package: Package, sources: SourceCache) -> bool:
    parsed = filter(None, map(sources.get, (*package.sources, *package.tests)))
    return not any(each.root.has_error for each in parsed)


def _failures(go: str, project: Project, module: str) -> Iterator[tuple[Path, str]]:
    folder = project.root / module
    # In a workspace even `go list` may write go.work.sum.
    if os.environ.get("GOWORK") or any(
        (up / "go.work").exists() for up in (folder, *folder.parents)
    ):
        return
    tags = current_build(project.settings.run.test_args).tags - current_build((), {}).tags
    listing = subprocess.run(
        [go, *_LIST, "-tags=" + ",".join(sorted(tags - {"race"})), "-f", _LISTING, "./..."],
        cwd=folder,
        env=os.environ | _OFFLINE,
        capture_output=True,
        check=False,
    )
    fields = os.fsdecode(listing.stdout).split("\0")
    for failing, output in zip(fields[::2], fields[1::2], strict=False):
        yield Path(failing.lstrip("\n")).resolve(), output


def not_compiling(package: Package, output: str) -> Diagnostic:
    """At the compiler's first complaint, if that is about one of the package's own files."""
    files = {file.rpartition("/")[2]: file for file in (*package.sources, *package.tests)}
    error = _ERROR.search(output)
    file = files.get(error[1]) if error else None
    cause = error[3] if error else output.strip().partition("\n")[0]
    return Diagnostic(
        "not-compiling",
        f"{package.import_path} or its tests do not compile ({cause}), so it is analysed from "
        "syntax alone. Make `go vet` pass, or leave it out with paths.exclude.",
        file or next(iter(files.values())),
        int(error[2]) if error and file else None,
        unmeasured=True,
        package=package.import_path,
    )
