"""Everything that can be learned about a Python project without running it."""

from collections.abc import Iterator
from functools import partial

from gaze.languages.classification import Detected, classified
from gaze.languages.python.assertion_forms import AssertionForms
from gaze.languages.python.effects.detect import Detector
from gaze.languages.python.effects.values import read_outlines
from gaze.languages.python.functions import describe
from gaze.languages.python.layout import Layout
from gaze.languages.python.outline import Outline
from gaze.languages.python.signals import Signals
from gaze.languages.python.source import SourceCache, deep_recursion
from gaze.model.code import Analysis
from gaze.model.project import Project
from gaze.project.documents import Mentions, scan_documents


def analyze(
    project: Project, layout: Layout, sources: SourceCache, with_probes: bool = True
) -> Analysis:
    """The measured functions with their classified effects. Other sources only give signals."""
    measured = frozenset(layout.measured)
    documents, diagnostics = scan_documents(project)
    with deep_recursion():
        outlines, facts = read_outlines(layout, sources)
        signals = Signals(outlines, facts.hierarchy, Mentions(documents))
        detector = Detector(facts, AssertionForms(sources))
        detected = [
            function
            for outline in outlines
            if outline.source.file in measured
            for function in _detected(outline, detector, signals, with_probes)
        ]
        functions = classified(detected, project.settings.classification.thresholds)
    return Analysis(functions, sources.diagnostics_of(measured) + diagnostics)


def _detected(
    outline: Outline, detector: Detector, signals: Signals, with_probes: bool
) -> Iterator[Detected]:
    directives = detector.directives(outline)
    for scope in outline.functions:
        if directives.ignores_function(scope.node.lineno, scope.node.end_lineno or 0):
            continue
        function = describe(scope, outline, detector.effects(scope, with_probes))
        yield Detected(function, directives, partial(signals.facts, scope, outline))
