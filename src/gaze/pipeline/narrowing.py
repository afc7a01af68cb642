"""What `--diff` and `--shard` keep, and the scope that a report states."""

import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence

from gaze.model.errors import Diagnostic, GazeError
from gaze.model.project import Project
from gaze.model.scope import Scope, Selection, ShardStamp
from gaze.project.digests import digest


class Narrowing:
    def __init__(self, project: Project, selection: Selection, sources: Mapping[str, str]) -> None:
        self._project = project
        self._selection = selection
        self._sources = sources
        self._changes = None
        if selection.diff is not None:
            from gaze.project.changes import changes_since

            self._changes = changes_since(project.root, selection.diff)

    def keeps_lines(self, file: str, first_line: int, last_line: int) -> bool:
        return self._changes is None or self._changes.touches(file, first_line, last_line)

    def in_shard(self, identity: str) -> bool:
        return self._selection.shard is None or self._selection.shard.holds(identity)

    def relevant(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """With discovery's. An unread file hides nothing from a diff that leaves it alone."""
        return [
            each
            for each in (*self._project.diagnostics, *diagnostics)
            if not (each.unmeasured and each.file) or self.keeps_lines(each.file, 1, sys.maxsize)
        ]

    def scope(self, chosen: Sequence[object], diagnostics: Sequence[Diagnostic]) -> Scope:
        """`chosen` identifies what all the shards measure together."""
        unread = [each for each in diagnostics if each.unmeasured]
        if unread and not chosen:
            causes = "".join(f"\n{d.file}:{d.line or 1}: {d.message}" for d in unread)
            raise GazeError(f"found no functions to measure{causes}")
        stamp = None
        if shard := self._selection.shard:
            run = self._project.settings.run
            how = run.test_args, run.test_command, run.skip_failing, run.mutation_timeout
            sources = digest(sorted(self._sources.items()))
            stamp = ShardStamp(shard.number, shard.total, sources, digest(chosen, how))
        return Scope(
            narrowed_by=self._arguments(),
            nothing_changed=self._changes is not None and not chosen,
            shard=stamp,
            static=self._selection.static,
        )

    def _arguments(self) -> tuple[str, ...]:
        """What the project's own settings leave out is not part of its whole."""
        selection, settings = self._selection, self._project.settings
        targets = () if "." in self._project.targets else self._project.targets
        arguments = [
            *sorted(targets),
            *(f"--function {name}" for name in sorted(selection.functions)),
            *(f"--id {name}" for name in sorted(selection.ids)),
        ]
        if selection.diff is not None:
            arguments.append(f"--diff {selection.diff}")
        if selection.coverage_profile:
            arguments.append("--coverage-profile")
        for key, flag, values in (
            ("paths.exclude", "--exclude", settings.paths.exclude),
            ("mutate.mutagens", "--mutagens", settings.mutate.mutagens),
            ("run.test_args", "--", settings.run.test_args),
        ):
            if key in selection.overridden and values:
                arguments.append(f"{flag} {shlex.join(values)}")
        return tuple(arguments)
