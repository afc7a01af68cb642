"""Builds the test binaries that hold every edit, and finds the edits that do not compile."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from gaze.languages.go.layout import folder_of
from gaze.languages.go.running import switches
from gaze.languages.go.running.packages import TestedPackage
from gaze.languages.go.running.toolchain import Builder, BuildError
from gaze.languages.go.source import Source
from gaze.model.code import Edit

_ERROR = re.compile(r"^(.+?\.go):(\d+)(?::\d+)?: (.*)", re.MULTILINE)


class Switchboard:
    """An edit that is in neither `numbers` nor `broken` needs a build of its own."""

    def __init__(self, builder: Builder, folder: Path, source: Callable[[str], Source]) -> None:
        self.numbers: dict[Edit, int] = {}
        self.broken: dict[Edit, str] = {}
        self.binaries: dict[str, Path] = {}
        self._builder = builder
        self._folder = folder
        self._source = source
        self._lines: dict[str, dict[Edit, range]] = {}
        self._flags: list[str] | None = None

    def build(
        self, edits: Iterable[Edit], packages: list[TestedPackage], import_paths: dict[str, str]
    ) -> None:
        switchable = [e for e in edits if switches.can_switch(e, self._source(e.file))]
        controls = (switches.unchanged(edit, self._source(edit.file)) for edit in switchable)
        everything = dict.fromkeys([*switchable, *controls])
        self.numbers = {edit: number for number, edit in enumerate(everything, 1)}
        edited = {folder_of(edit.file) for edit in switchable}
        # Every error is wanted, not the first ten. Inlining so many copies would only cost time.
        options = [f"-gcflags={import_paths[folder]}=-e -l" for folder in sorted(edited)]
        linking = [each for each in packages if each.spawning or not edited.isdisjoint(each.links)]
        for package in sorted(linking, key=lambda each: len(each.links)):
            binary = self._folder / f"{len(self.binaries)}.test"
            self._until_built(partial(self._builder.build_tests, package.folder, binary), options)
            self.binaries[package.folder] = binary
        for folder in sorted(edited.difference(*(package.links for package in linking))):
            self._until_built(partial(self._builder.compile, folder), options)

    def _until_built(self, build: Callable[[list[str]], None], options: list[str]) -> None:
        while self.numbers:
            self._flags = self._flags or [self._builder.overlay(self._folder, self._files())]
            try:
                build([*self._flags, *options])
                return
            except BuildError as error:
                self._flags = None
                self._drop_culprits(str(error))

    def _files(self) -> dict[str, bytes]:
        by_file: dict[str, dict[Edit, int]] = defaultdict(dict)
        for edit, number in self.numbers.items():
            by_file[edit.file][edit] = number
        files: dict[str, bytes] = {}
        self._lines = {}
        for file, numbers in by_file.items():
            files[file], self._lines[file] = switches.rewrite(self._source(file), numbers)
            files |= switches.support_files(self._source(file), numbers, with_switch=True)
        return files

    def _drop_culprits(self, output: str) -> None:
        before = len(self.numbers)
        for path, line, message in _ERROR.findall(output):
            # Go names the overlay's file, relative to wherever it was run.
            file = path.partition(f"{self._folder.name}/")[2]
            copies = self._lines.get(file, {})
            culprit = next((edit for edit, lines in copies.items() if int(line) in lines), None)
            if culprit and self.numbers.pop(culprit, None) and "gazeEdit" not in message:
                self.broken[culprit] = message
        if len(self.numbers) == before:
            self.numbers = {}
