"""`gaze analyze`: the functions and their effects, with no look at the tests."""

from gaze.languages.detection import languages_of
from gaze.model.code import Analysis
from gaze.model.project import Project
from gaze.model.scope import Selection
from gaze.pipeline.subjects import find_subjects
from gaze.score.notes import ordered_notes


def analyze_project(project: Project, selection: Selection) -> Analysis:
    subjects = find_subjects(project, languages_of(project), selection, {})
    return Analysis(
        sorted(subjects.own, key=lambda function: (function.file, function.line, function.name)),
        list(ordered_notes(subjects.diagnostics, subjects.scope, has_gates=False)),
    )
