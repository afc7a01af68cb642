"""Everything that can be learned about a Python project without running it."""

from collections.abc import Iterator

from gaze.languages.python.directives import Directives
from gaze.languages.python.effects.detect import detect_effects
from gaze.languages.python.effects.values import ProjectFacts
from gaze.languages.python.functions import describe
from gaze.languages.python.hierarchy import Hierarchy
from gaze.languages.python.layout import Layout
from gaze.languages.python.outline import Outline
from gaze.languages.python.signals import Signals
from gaze.languages.python.source import SourceCache, deep_recursion
from gaze.model.code import Analysis, Classification, Effect, Function
from gaze.model.project import Project
from gaze.model.settings import Thresholds
from gaze.project.documents import Mentions, scan_documents
from gaze.score.classify import FunctionFacts, classify, overridden


def analyze(
    project: Project, layout: Layout, sources: SourceCache, with_probes: bool = True
) -> Analysis:
    """The measured functions with their classified effects. Other sources only give signals."""
    measured = frozenset(layout.measured)
    documents, diagnostics = scan_documents(project)
    thresholds = project.settings.classification.thresholds
    with deep_recursion():
        parsed = filter(None, map(sources.get, sorted(measured.union(layout.sources))))
        outlines = [Outline(source, layout.modules[source.file]) for source in parsed]
        hierarchy = Hierarchy(outlines)
        facts = ProjectFacts(hierarchy, frozenset(outline.module for outline in outlines))
        signals = Signals(outlines, hierarchy, Mentions(documents))
        functions = [
            function
            for outline in outlines
            if outline.source.file in measured
            for function in _functions(outline, facts, signals, thresholds, with_probes)
        ]
    unparsed = [each for each in sources.diagnostics if each.file in measured]
    return Analysis(functions, unparsed + diagnostics)


def _functions(
    outline: Outline,
    facts: ProjectFacts,
    signals: Signals,
    thresholds: Thresholds,
    with_probes: bool,
) -> Iterator[Function]:
    directives = Directives(outline.source)
    for scope in outline.functions:
        if directives.ignores(scope.node.lineno, scope.node.lineno):
            continue
        effects = detect_effects(scope, outline.source, facts, directives, with_probes=with_probes)
        if effects:
            about = signals.facts(scope, outline, effects)
            for effect in effects:
                effect.classification = _classification(effect, about, directives, thresholds)
        yield describe(scope, outline, effects)


def _classification(
    effect: Effect, function: FunctionFacts, directives: Directives, thresholds: Thresholds
) -> Classification:
    directive = directives.override([(site.line, site.last_line) for site in effect.sites])
    if directive and directive.label:
        reasoning = f'line {directive.line} says "# gaze: {directive.word}"'
        return overridden(directive.label, reasoning)
    return classify(function, effect.type, effect.target, thresholds)
