"""Functions and effects in the shape of Gaze for Go, and the JSON of `gaze analyze`."""

import hashlib
import time
from collections.abc import Sequence

from msgspec import Struct

from gaze import __version__
from gaze.model.code import Analysis, Classification, Function
from gaze.model.errors import Diagnostic
from gaze.model.taxonomy import EffectType, Label


class Target(Struct, frozen=True, kw_only=True, omit_defaults=True):
    package: str
    function: str
    receiver: str | None = None
    signature: str
    location: str


class WeightedSignal(Struct, frozen=True, omit_defaults=True):
    source: str
    weight: int
    reasoning: str | None = None


class Labelling(Struct, frozen=True):
    label: Label
    confidence: int
    signals: tuple[WeightedSignal, ...]


class SideEffect(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    type: EffectType
    tier: str
    location: str
    description: str
    target: str
    classification: Labelling | None = None


class Metadata(Struct, frozen=True, kw_only=True):
    gaze_version: str
    go_version: str | None
    warnings: tuple[str, ...]
    duration_ms: int
    timestamp: str


class FunctionEffects(Struct, frozen=True):
    target: Target
    side_effects: tuple[SideEffect, ...]
    metadata: Metadata


class AnalyzeDocument(Struct, frozen=True):
    """The JSON of `gaze analyze`."""

    version: str
    results: tuple[FunctionEffects, ...]
    diagnostics: tuple[Diagnostic, ...]


def analyze_document(
    analysis: Analysis, started: float, *, classify: bool, verbose: bool
) -> AnalyzeDocument:
    metadata = metadata_since(started)
    results = tuple(
        FunctionEffects(target_of(f), side_effects(f, classify=classify, verbose=verbose), metadata)
        for f in analysis.functions
    )
    return AnalyzeDocument(__version__, results, tuple(analysis.diagnostics))


def metadata_since(started: float) -> Metadata:
    """Of the whole run. Its warnings are given once, as the document's diagnostics."""
    return Metadata(
        gaze_version=__version__,
        go_version=None,
        warnings=(),
        duration_ms=max(0, round(1000 * (time.time() - started))),
        timestamp=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started)),
    )


def target_of(function: Function) -> Target:
    return Target(
        package=function.package,
        function=function.short_name,
        receiver=function.receiver,
        signature=function.signature,
        location=f"{function.file}:{function.line}:{function.column}",
    )


def side_effects(function: Function, *, classify: bool, verbose: bool) -> tuple[SideEffect, ...]:
    shaped: dict[str, SideEffect] = {}
    for effect in function.effects:
        site, labelled = effect.sites[0], effect.classification if classify else None
        location = f"{function.file}:{site.line}:{site.column}"
        parts = [function.package, function.short_name, effect.type, location]
        # One statement can have two effects of a type, as `self.a = self.b = 0` does.
        while (identifier := _identifier(parts)) in shaped:
            parts.append(effect.target)
        shaped[identifier] = SideEffect(
            id=identifier,
            type=effect.type,
            tier=f"P{effect.type.tier}",
            location=location,
            description=effect.description,
            target=effect.target,
            classification=_labelling(labelled, verbose) if labelled else None,
        )
    return tuple(shaped.values())


def _identifier(parts: Sequence[str]) -> str:
    return "se-" + hashlib.sha256(":".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:8]


def _labelling(classification: Classification, verbose: bool) -> Labelling:
    signals = tuple(
        WeightedSignal(each.source, each.weight, each.reasoning if verbose else None)
        for each in classification.signals
    )
    return Labelling(classification.label, classification.confidence, signals)


def degraded_packages(diagnostics: Sequence[Diagnostic]) -> tuple[str, ...]:
    """Those that were analysed only in part. In Python, a file stands for the package."""
    names = (each.package or each.file for each in diagnostics if each.unmeasured)
    return tuple(sorted(set(filter(None, names))))
