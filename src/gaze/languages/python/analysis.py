"""Everything that can be learned about a Python project without running it."""

from collections.abc import Iterator, Sequence
from functools import partial

from gaze.languages.classification import Detected, classified
from gaze.languages.python.effects.detect import Detector
from gaze.languages.python.effects.values import read_outlines
from gaze.languages.python.functions import describe
from gaze.languages.python.layout import Layout
from gaze.languages.python.outline import Outline
from gaze.languages.python.signals import Signals
from gaze.languages.python.source import SourceCache, deep_recursion
from gaze.languages.spreading import spread
from gaze.model.code import Analysis
from gaze.model.settings import Thresholds
from gaze.project.documents import Mentions


def analyze(
    files: Sequence[str],
    layout: Layout,
    sources: SourceCache,
    mentions: Mentions,
    thresholds: Thresholds,
    with_probes: bool,
) -> list[Analysis]:
    """The functions of each file, with their classified effects. Other sources give signals."""
    with deep_recursion():
        outlines, facts = read_outlines(layout, sources)
        signals, detector = Signals(outlines, facts.hierarchy, mentions), Detector(facts)
        parsed = {outline.source.file: outline for outline in outlines}

        def of_file(file: str) -> Analysis:
            found = (
                _detected(parsed[file], detector, signals, with_probes) if file in parsed else ()
            )
            return Analysis(classified(found, thresholds), sources.diagnostics_of([file]))

        return spread(of_file, sources.sizes(files), Analysis)


def _detected(
    outline: Outline, detector: Detector, signals: Signals, with_probes: bool
) -> Iterator[Detected]:
    directives = detector.directives(outline)
    for scope in outline.functions:
        if directives.ignores_function(scope.node.lineno, scope.node.end_lineno or 0):
            continue
        function = describe(scope, outline, detector.effects(scope, with_probes))
        yield Detected(function, directives, partial(signals.facts, scope, outline))
