"""Builds the test binaries that hold every edit, and finds the edits that do not compile."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial

from gaze.languages.go.layout import folder_of
from gaze.languages.go.running import switches
from gaze.languages.go.running.builds import Build, Builds
from gaze.languages.go.running.initial_order import read_early
from gaze.languages.go.running.instrumentation import probe_support
from gaze.languages.go.running.launcher import Launcher
from gaze.languages.go.running.packages import TestedPackage
from gaze.languages.go.running.toolchain import BuildError
from gaze.model.code import Edit

_ERROR = re.compile(r"^(.+?\.go):(\d+)(?::\d+)?: (.*)", re.MULTILINE)


class SwitchedBuild:
    """An edit that is in neither `numbers` nor `broken` needs a build of its own."""

    def __init__(self, builds: Builds, edits: Iterable[Edit]) -> None:
        code = builds.code

        @cache
        def early_in(folder: str) -> set[str]:
            return read_early(code(f).source for f in builds.files if folder_of(f) == folder)

        switchable = [
            edit
            for edit in edits
            if edit.file in builds.files
            and switches.can_switch(edit, code(edit.file), partial(early_in, folder_of(edit.file)))
        ]
        controls = (switches.unchanged(edit, code(edit.file)) for edit in switchable)
        everything = dict.fromkeys([*switchable, *controls])
        self.numbers = {edit: number for number, edit in enumerate(everything, 1)}
        self.broken: dict[Edit, str] = {}
        self.complaint = ""
        """Of the compiler, about the switches themselves."""
        self._builds = builds
        self._build: Build | None = None
        self._flags: list[str] = []
        self._lines: dict[str, dict[Edit, range]] = {}

    @property
    def build(self) -> Build:
        if not self._build:
            self._build = self._builds.derived(self._builds.traced, self._files())
            self._build.flags = self._flags
        return self._build

    def make(
        self, launcher: Launcher, packages: Sequence[TestedPackage], flags: Mapping[str, str]
    ) -> None:
        """Build the tests of these packages. `flags` has one for the compiler, by folder."""
        edited = {folder_of(edit.file) for edit in self.numbers}
        self._flags = [flags[folder] for folder in sorted(edited) if folder in flags]
        for package in sorted(packages, key=lambda each: len(each.links)):
            self._until_built(package.folder, partial(launcher.binary, package=package))
        for folder in sorted(edited.difference(*(package.links for package in packages))):
            self._until_built(folder, partial(launcher.compile, folder=folder))

    def _until_built(self, folder: str, make: Callable[[Build], object]) -> None:
        while self.numbers:
            try:
                make(self.build)
                return
            except BuildError as error:
                self._drop_culprits(folder, str(error))
                # What has been built does not link the culprits, so it is as good as before.
                made, self._build = self.build.binaries, None
                self.build.binaries = made

    def _files(self) -> dict[str, bytes]:
        by_file: dict[str, dict[Edit, int]] = defaultdict(dict)
        for edit, number in self.numbers.items():
            by_file[edit.file][edit] = number
        tracing = self._builds.traced.tracing
        assert tracing
        files: dict[str, bytes] = {}
        self._lines = {}
        for file, numbers in by_file.items():
            code = self._builds.code(file)
            changes, self._lines[file] = switches.rewrite(code, numbers)
            files[file] = tracing.finished(code, [*tracing.entries(code), *changes])
            files |= probe_support(code, numbers)
        return files

    def _drop_culprits(self, folder: str, output: str) -> None:
        before, named = len(self.numbers), set()
        for path, line, message in _ERROR.findall(output):
            named.add(file := posixpath.normpath(posixpath.join(folder, path)))
            copies = self._lines.get(file, {})
            culprit = next((edit for edit, lines in copies.items() if int(line) in lines), None)
            if culprit and self.numbers.pop(culprit, None) and "gazeEdit" not in message:
                self.broken[culprit] = message
        if len(self.numbers) == before:
            self.complaint = output.strip().rpartition("\n")[2]
            kept = {edit: n for edit, n in self.numbers.items() if edit.file not in named}
            self.numbers = kept if len(kept) < before else {}
