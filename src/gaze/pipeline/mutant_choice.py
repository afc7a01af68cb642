"""Makes the mutants, and keeps those that the user asked for."""

from collections.abc import Sequence
from functools import cache

from gaze.languages.detection import source_files
from gaze.languages.language import Language
from gaze.model.errors import GazeError
from gaze.model.mutant import OPERATORS, Mutant
from gaze.model.project import Project
from gaze.model.scope import Selection
from gaze.pipeline.narrowing import Narrowing
from gaze.pipeline.patches import SourceLines
from gaze.pipeline.selection import select_functions, suggestion


def chosen_operators(project: Project) -> frozenset[str] | None:
    """None stands for all of them."""
    entries = project.settings.mutate.mutagens
    names = [name.strip() for entry in entries for name in entry.split(",")]
    for name in names:
        if name not in OPERATORS:
            remedy = suggestion(name, OPERATORS, f"use some of {', '.join(OPERATORS)}")
            raise GazeError(f"no mutagen is named {name!r}; {remedy}")
    return frozenset(names) or None


class MutantChoice:
    def __init__(
        self,
        project: Project,
        languages: Sequence[Language],
        selection: Selection,
        narrowing: Narrowing,
    ) -> None:
        self.lines_of = cache(lambda file: SourceLines(file, (project.root / file).read_bytes()))
        made = [language.mutants(chosen_operators(project)) for language in languages]
        everything = [mutant for each in made for mutant in each.mutants]
        chosen = _in_functions(_with_ids(everything, selection.ids), languages, selection.functions)
        if selection.diff is not None:
            chosen = [
                m
                for m in chosen
                if narrowing.keeps_lines(m.file, *self.lines_of(m.file).span(m.edit))
            ]
        self.diagnostics = narrowing.relevant(d for each in made for d in each.diagnostics)
        self.uncovered = _uncovered(project, selection, chosen)
        """The ids of those on lines that the user's coverage file lists as missing."""
        self.scope = narrowing.scope(
            [(mutant.id, mutant.id in self.uncovered) for mutant in chosen], self.diagnostics
        )
        self.mutants = [mutant for mutant in chosen if narrowing.in_shard(mutant.id)]


def _with_ids(mutants: list[Mutant], ids: Sequence[str]) -> list[Mutant]:
    if not ids:
        return mutants
    wanted = set(ids)
    if unknown := wanted - {mutant.id for mutant in mutants}:
        raise GazeError(
            f"no mutant has the id {min(unknown)}; its code may have changed since, or the paths "
            "or mutagens leave it out. Run gaze mutate for the present ids"
        )
    return [mutant for mutant in mutants if mutant.id in wanted]


def _in_functions(
    mutants: list[Mutant], languages: Sequence[Language], names: Sequence[str]
) -> list[Mutant]:
    if not names:
        return mutants
    functions = [f for each in languages for f in each.analyze(with_probes=False).functions]
    wanted = {(function.file, function.name) for function in select_functions(functions, names)}
    return [mutant for mutant in mutants if (mutant.file, mutant.function) in wanted]


def _uncovered(project: Project, selection: Selection, mutants: Sequence[Mutant]) -> set[str]:
    if selection.coverage_profile is None:
        return set()
    from gaze.languages.coverage import read_coverage

    coverage = read_coverage(selection.coverage_profile, project.root, source_files(project.files))
    uncovered = set()
    for mutant in mutants:
        if found := coverage.get(mutant.file):
            lines = {mutant.line, *range(mutant.edit.first_line, mutant.edit.last_line + 1)}
            is_missing = found.missing is None or not found.missing.isdisjoint(lines)
            if found.executed.isdisjoint(lines) and is_missing:
                uncovered.add(mutant.id)
    return uncovered
