"""From the functions that a language has read to their labelled effects."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gaze.languages.directives import FileDirectives
from gaze.model.code import Classification, Effect, Function
from gaze.model.settings import Thresholds
from gaze.score.classify import FunctionFacts, classify, overridden


class Detected(NamedTuple):
    """A function whose effects have no labels yet."""

    function: Function
    directives: FileDirectives
    facts: Callable[[list[Effect]], FunctionFacts]
    """Gathers its signals, given the effects that it ends up with."""


def classified(detected: Iterable[Detected], thresholds: Thresholds) -> list[Function]:
    functions = []
    for function, directives, gather in detected:
        if function.effects:
            facts = gather(function.effects)
            for effect in function.effects:
                by_signals = classify(facts, effect.type, effect.target, thresholds)
                effect.classification = _by_comment(effect, directives) or by_signals
        functions.append(function)
    return functions


def _by_comment(effect: Effect, directives: FileDirectives) -> Classification | None:
    directive = directives.override([(site.line, site.last_line) for site in effect.sites])
    if directive is None or directive.label is None:
        return None
    reasoning = f'line {directive.line} says "{directives.prefix}{directive.word}"'
    return overridden(directive.label, reasoning)
