"""The project as it was before a change, in a scratch folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import structs

from gaze.engine import origin, tree
from gaze.engine.scratch import scratch_folder
from gaze.model.project import Project
from gaze.project.changes import Changes


@contextmanager
def earlier_project(project: Project, changes: Changes) -> Iterator[Project]:
    """With today's settings, ignored files and cache, since git has none of them."""
    committed = changes.committed_versions()
    with scratch_folder() as scratch:
        now = origin.describe(project.root, scratch, False, project.settings.paths.not_copied)
        kept = {path: entry for path, entry in now.entries.items() if path not in committed}
        place, snapshot = origin.with_surroundings(project.root, now._replace(entries=kept))
        (scratch / "earlier").mkdir()
        tree.restore(str(scratch / "earlier"), snapshot)
        root = scratch / "earlier" / place
        for file, mode in committed.items():
            path = root / file
            # A link, such as `node_modules` in the copy, leads to the user's own files.
            if mode and path.resolve() == path and not path.exists():
                with suppress(NotADirectoryError, FileExistsError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if mode == "120000":
                        path.symlink_to(os.fsdecode(changes.earlier(file)))
                    else:
                        path.write_bytes(changes.earlier(file))
                        path.chmod(int(mode[-3:], 8))
        if project.settings.run.cache:
            with suppress(OSError):
                shutil.copytree(project.root / ".gaze/cache", root / ".gaze/cache")
        listed = {*project.files, *filter(committed.get, committed)}
        files = sorted(file for file in listed if (root / file).is_file())
        yield structs.replace(
            project, root=root, files=tuple(files), diagnostics=(), checkout=project.root
        )
