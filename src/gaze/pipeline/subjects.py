"""Reads the code, and chooses the functions that a check measures."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gaze.languages.language import Language
from gaze.model.code import Function
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.project import Project
from gaze.model.scope import Scope, Selection
from gaze.pipeline.narrowing import Narrowing
from gaze.pipeline.selection import select_functions


class Subjects(NamedTuple):
    analysed: list[Function]
    """Every function at the paths that were given."""
    chosen: list[Function]
    """Those that all the shards measure together."""
    own: list[Function]
    """Those that this run measures."""
    scope: Scope
    diagnostics: list[Diagnostic]

    def of(self, language: Language) -> "Subjects":
        analysed, chosen, own = (
            [function for function in functions if function.language == language.name]
            for functions in (self.analysed, self.chosen, self.own)
        )
        return self._replace(analysed=analysed, chosen=chosen, own=own)


def find_subjects(
    project: Project,
    languages: Sequence[Language],
    selection: Selection,
    sources: Mapping[str, str],
) -> Subjects:
    settings = project.settings
    narrowing = Narrowing(project, selection, sources)
    analyses = [language.analyze(with_probes=not selection.static) for language in languages]
    diagnostics = narrowing.relevant(d for each in analyses for d in each.diagnostics)
    analysed = [function for each in analyses for function in each.functions]
    named = select_functions(analysed, selection.functions)
    chosen = [f for f in named if narrowing.keeps_lines(f.file, f.line, f.end_line)]
    scope = narrowing.scope(
        [(_identity(f), settings.scoring, settings.classification.thresholds) for f in chosen],
        diagnostics,
    )
    if not chosen and not scope.nothing_changed:
        raise GazeError(
            "found no functions to measure; "
            "name the sources on the command line or in paths.sources"
        )
    if selection.public_only and not selection.functions:
        chosen = [function for function in chosen if function.public]
        if not chosen:
            message = "every function here is private; --include-unexported shows them"
            diagnostics.append(Diagnostic("only-private", message))
    own = [function for function in chosen if narrowing.in_shard(_identity(function))]
    return Subjects(analysed, chosen, own, scope, diagnostics)


def _identity(function: Function) -> str:
    return f"{function.file}:{function.name}"
