"""Analyses and mutates the measured files of any language, but for those whose facts still hold.

A file's facts rest on its exact text, on the code of every source, and on what the documents say
of the names in it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from gaze.languages.facts import Facts
from gaze.languages.language import FileFilter
from gaze.languages.sources import ParsedFiles
from gaze.model.code import Analysis
from gaze.model.mutant import Mutations
from gaze.model.project import Project
from gaze.project.digests import content_digest, digest
from gaze.project.documents import Mentions, scan_documents

_PLAIN_TEXT = bytes([*b"\t\n\r", *range(32, 127)])


class Reading:
    def __init__(
        self,
        project: Project,
        facts: Facts,
        sources: ParsedFiles[Any],
        comments: Callable[[], re.Pattern[bytes]],
        measured: Sequence[str],
        product: Sequence[str],
        context: object,
    ) -> None:
        """`product` has every source, and `context` what else their reading rests on."""
        self._project, self._facts, self._sources = project, facts, sources
        self._comments, self._context = comments, context
        self._measured = sorted(measured)
        self._of_code = cache(self._without_comments)
        self._of_product = cache(lambda: self.code_digest(product))

    def analysis(
        self,
        learn: Callable[[Sequence[str], Mentions], Sequence[Analysis]],
        with_probes: bool,
        only: FileFilter,
    ) -> Analysis:
        documents, notes = scan_documents(self._project)
        mentions, thresholds = Mentions(documents), self._project.settings.classification.thresholds

        def basis(file: str) -> object:
            return self._basis(file), mentions.of_words_in(self._sources.content(file)), thresholds

        topic, files = "probes" if with_probes else "effects", list(filter(only, self._measured))
        found = self._facts.by_file(topic, Analysis, files, basis, lambda new: learn(new, mentions))
        return Analysis(
            [function for each in found for function in each.functions],
            [note for each in found for note in each.diagnostics] + notes,
        )

    def mutations(
        self,
        learn: Callable[[Sequence[str]], Sequence[Mutations]],
        operators: frozenset[str] | None,
        only: FileFilter,
    ) -> Mutations:
        choice = self._project.settings.mutate.ignore_calls, operators and sorted(operators)
        files = list(filter(only, self._measured))
        found = self._facts.by_file(
            "mutants", Mutations, files, lambda file: (self._basis(file), choice), learn
        )
        return Mutations(
            [mutant for each in found for mutant in each.mutants],
            [note for each in found for note in each.diagnostics],
        )

    def code_digest(self, files: Iterable[str]) -> str:
        """It holds through changes to comments and blank lines."""
        return digest(self._context, [(file, self._of_code(file)) for file in files])

    def _basis(self, file: str) -> object:
        return self._sources.digest(file), self._of_product()

    def _without_comments(self, file: str) -> str:
        from gaze.engine.outline import code_lines

        content = self._sources.content(file)
        if b"gaze:" in content or b"gooze:" in content:
            return content_digest(content)
        code = b"\n".join(filter(None, code_lines(content, self._comments())))
        # A comment can make a file unreadable: by an odd byte, or by moving its `coding` line.
        odd = content.translate(None, _PLAIN_TEXT)
        return digest(content_digest(code), odd, odd and content.split(b"\n", 2)[:2])
