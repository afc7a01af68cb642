"""The project's Markdown, and what it says about a function."""

import re
import time
from collections import defaultdict
from pathlib import PurePosixPath

from msgspec import Struct
from pathspec import GitIgnoreSpec

from gaze.model.errors import Diagnostic, GazeError
from gaze.model.project import Project
from gaze.project.limits import SOURCE_BYTES, read_text
from gaze.project.settings import seconds_of

_OUR_OWN_REPORT = "<!-- gaze "
_FENCED_CODE = re.compile(r"^[ \t]*(```|~~~).*?^[ \t]*\1", re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n|\n(?=\s*[-*|#])")
# Prose is full of words such as "get" and "save", so only what is written as code is a name.
_CODE_NAME = re.compile(r"`([\w.]+)(?:\([^`]*)?`|(?<![\w.])([\w.]+)\(")
_WORD = re.compile(rb"\w+")


class Document(Struct, frozen=True):
    path: str
    content: str
    priority: int
    """1 beside the code that was asked for, 2 at the project root, 3 elsewhere."""


class Passage(Struct, frozen=True):
    path: str
    text: str


def scan_documents(project: Project) -> tuple[list[Document], list[Diagnostic]]:
    """The Markdown files that the settings select, by priority and path."""
    settings = project.settings.classification.doc_scan
    included, excluded = _patterns(settings.include), _patterns(settings.exclude)
    deadline = time.monotonic() + _seconds(settings.timeout)
    documents, diagnostics = [], []
    for file in project.files:
        if not file.lower().endswith(".md") or excluded.match_file(file):
            continue
        if settings.include and not included.match_file(file):
            continue
        if time.monotonic() > deadline:
            message = "Stopped reading Markdown here. Raise classification.doc_scan.timeout."
            diagnostics.append(Diagnostic("doc-scan-timeout", message, file))
            break
        try:
            content = read_text(project.root / file, SOURCE_BYTES)
        except OSError as error:
            message = f"Not read: {error.strerror}. Mend that, or add it to doc_scan.exclude."
            diagnostics.append(Diagnostic("unreadable-document", message, file))
        else:
            if not content.startswith(_OUR_OWN_REPORT):
                documents.append(Document(file, content, _priority(file, project)))
    return sorted(documents, key=lambda each: (each.priority, each.path)), diagnostics


class Mentions:
    """The sentences of some documents, by the functions that they name."""

    def __init__(self, documents: list[Document]) -> None:
        self._by_last_name: defaultdict[str, list[tuple[str, Passage]]] = defaultdict(list)
        for document in documents:
            for sentence in _SENTENCE_END.split(_FENCED_CODE.sub("", document.content)):
                names = ["".join(groups) for groups in _CODE_NAME.findall(sentence)]
                passage = Passage(document.path, _CODE_NAME.sub(" ", sentence))
                for name in names:
                    self._by_last_name[name.rpartition(".")[2]].append((name, passage))

    def of(self, qualified_name: str) -> list[Passage]:
        """What is said of `package.module.Class.method`, under any shortening of that name."""
        *owners, name = qualified_name.split(".")
        known = {owner.lower() for owner in owners} | {""}
        return [
            passage
            for written, passage in self._by_last_name.get(name, ())
            if known.issuperset(written.lower().split(".")[:-1])
        ]

    def of_words_in(self, code: bytes) -> list[tuple[str, Passage]]:
        """All that `of` could say of the functions in this code, and more."""
        words = set(_WORD.findall(code)) if self._by_last_name else set()
        names = (n for n in sorted(self._by_last_name) if not n.isascii() or n.encode() in words)
        return [mention for name in names for mention in self._by_last_name[name]]


def _priority(file: str, project: Project) -> int:
    folder = PurePosixPath(file).parent
    for target in map(PurePosixPath, project.targets):
        beside = target.parent if str(target) in project.files else target
        if folder == beside and folder.name:
            return 1
    return 3 if folder.name else 2


def _seconds(timeout: float | str) -> float:
    try:
        return seconds_of(timeout) if isinstance(timeout, str) else timeout
    except ValueError as error:
        raise GazeError(f"classification.doc_scan.timeout is {timeout!r}. {error}.") from error


def _patterns(lines: tuple[str, ...]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error) as error:
        raise GazeError(
            f"`classification.doc_scan` has a malformed pattern ({error}). "
            "Write it as in a .gitignore."
        ) from error
