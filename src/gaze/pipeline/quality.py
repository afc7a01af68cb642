"""`gaze quality`: contract coverage and over-specification, test by test."""

from msgspec import structs

from gaze.languages.detection import languages_of
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.quality import Quality
from gaze.model.scope import Selection
from gaze.pipeline.static import infer, inferred_report
from gaze.pipeline.subjects import find_subjects
from gaze.score.gates import gates_without_zero
from gaze.score.notes import ordered_notes
from gaze.score.quality import assess

_GATES = ("min_contract_coverage", "max_over_specification")


def assess_project(project: Project, selection: Selection, progress: Progress) -> Quality:
    gates, notes = gates_without_zero(
        project.settings.gates, _GATES, "gaze quality", "gaze check --static"
    )
    project = structs.replace(project, settings=structs.replace(project.settings, gates=gates))
    languages = languages_of(project)
    if selection.static:
        subjects = find_subjects(project, languages, selection, {})
        inference = infer(languages, subjects)
        inference.diagnostics += [note for each in languages for note in each.type_errors()]
        report = inferred_report(subjects, inference, project.settings)
    else:
        from gaze.pipeline.check import prove

        subjects, report = prove(project, languages, selection, {}, progress)
        inference = infer(languages, subjects)
        # The tests ran, so one that cannot be read hides nothing from the gates.
        notes += [
            structs.replace(each, unmeasured=False)
            for each in inference.diagnostics
            if each not in report.diagnostics
        ]
    diagnostics = ordered_notes([*report.diagnostics, *notes], report.scope, has_gates=False)
    return assess(structs.replace(report, diagnostics=diagnostics), subjects.own, inference)
