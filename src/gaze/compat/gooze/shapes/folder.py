"""Reads and writes a reports folder. It removes only the files that its own record names."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import yaml

from gaze.compat.gooze.shapes.documents import Document, document_name, index_of
from gaze.model.errors import GazeError
from gaze.model.mutation_report import MutationReport
from gaze.project.limits import REPORT_BYTES, YAML_DEPTH, read_limited
from gaze.project.results import StoredResult, read_result, write_result
from gaze.project.state import write_atomically

_INDEX = "_index.yaml"
_RECORD = "_gaze.json"
OWN_FILES = rf"(shard_\d{{1,9}}/)?([0-9a-f]{{16}}\.yaml|{re.escape(_INDEX)}|{re.escape(_RECORD)})"
"""A regular expression for the paths that are written in a reports folder."""
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class ReportsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.record = path / _RECORD
        """The whole report, with what the YAML has no place for."""

    def shard(self, index: int) -> "ReportsFolder":
        return ReportsFolder(self.path / f"shard_{index}")

    def shards(self) -> "list[ReportsFolder]":
        """A folder with no index is not a finished shard, such as what a merge had to leave."""
        indexes = sorted(self.path.glob(f"shard_*/{_INDEX}"))
        return [
            ReportsFolder(i.parent) for i in indexes if re.fullmatch(r"shard_\d+", i.parent.name)
        ]

    def require_writable(self) -> None:
        """To be asked before a long run."""
        path = self.path.absolute()
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise GazeError(f"cannot write reports in {self.path}; name another folder with -o")

    def read(self) -> tuple[MutationReport, StoredResult]:
        if self.record.is_file():
            stored = read_result(self.record)
            if isinstance(stored.report, MutationReport):
                return stored.report, stored
        remedy = "gooze report merge" if self.shards() else "gooze run, or name the folder with -o"
        raise GazeError(f"{self.path} holds no reports that this gooze wrote; run {remedy}")

    def own_files(self) -> list[Path]:
        """Those that the record accounts for, in the order of removal; none without a record."""
        try:
            names = self._document_names()
        except GazeError:
            return []
        return [self.path / name for name in (_INDEX, *names, _RECORD)]

    def documents(self) -> dict[str, Document]:
        return {name: read_document(self.path / name) for name in self._document_names()}

    def write(
        self,
        report: MutationReport,
        sources: Mapping[str, str] | None,
        documents: Mapping[str, Document],
    ) -> None:
        """In place of the last run. The record goes first, so no file of ours is ever unlisted."""
        self.clear()
        write_result(self.record, report, sources)
        for name, document in {**documents, _INDEX: index_of(documents)}.items():
            plain = msgspec.to_builtins(document)
            # PyYAML's fast dumper refuses the surrogates that stand for bytes which are not UTF-8.
            try:
                content = yaml.dump(plain, Dumper=_DUMPER, sort_keys=False, allow_unicode=True)
            except UnicodeEncodeError:
                content = yaml.safe_dump(plain, sort_keys=False)
            write_atomically(self.path / name, content.encode())

    def clear(self) -> None:
        for path in self.own_files():
            path.unlink(missing_ok=True)

    def remove(self) -> None:
        self.clear()
        with suppress(OSError):  # It stays if it holds files of the user's.
            self.path.rmdir()

    def _document_names(self) -> list[str]:
        return [document_name(mutant) for mutant in self.read()[0].mutants]


def read_document(path: Path) -> Document:
    try:
        content = read_limited(path, REPORT_BYTES)
        _require_plain(content)
        return msgspec.convert(yaml.load(content, _LOADER), Document)
    # PyYAML lets out LookupError and AttributeError for a value that defies its tag.
    except (OSError, ValueError, LookupError, AttributeError, yaml.YAMLError) as error:
        raise GazeError(f"{path} is missing or damaged; run that shard again") from error


def _require_plain(content: bytes) -> None:
    """The fast loader recurses in C, where deep nesting would crash the process."""
    depth = 0
    for event in yaml.parse(content, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > YAML_DEPTH or isinstance(event, yaml.AliasEvent):
            raise ValueError("no report is so deep, or has aliases")
