"""From the verdicts of sites to those of effects, and on to contract coverage."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import asdict

from gaze.model.code import Effect, Function
from gaze.model.finding import SiteFinding
from gaze.model.inference import FunctionRef
from gaze.model.report import CoverageReason, EffectReport, SiteReport
from gaze.model.taxonomy import Evidence, Label, Verdict
from gaze.score.figures import Share

_RANK: dict[Verdict | None, int] = {verdict: rank for rank, verdict in enumerate([*Verdict, None])}


def effect_id(function: Function, effect: Effect) -> str:
    """An id that outlives edits which only move the effect."""
    key = "\0".join((function.file, function.name, effect.type, effect.target))
    return "se-" + hashlib.sha256(key.encode("utf-8", "surrogatepass")).hexdigest()[:8]


def reference(function: Function) -> FunctionRef:
    return FunctionRef(function.file, function.name)


def label_of(effect: Effect) -> Label | None:
    return effect.classification.label if effect.classification else None


def report_effect(
    function: Function, effect: Effect, findings: Sequence[SiteFinding] | None
) -> EffectReport:
    classification = effect.classification
    if classification is None:
        raise ValueError(f"{function.name}: {effect.type} was not classified")
    sites = _report_sites(effect, findings)
    best = min(sites, key=_strength)
    gaps = sorted((site for site in sites if site.verdict is not Verdict.CHECKED), key=_strength)
    return EffectReport(
        id=effect_id(function, effect),
        type=effect.type,
        tier=f"P{effect.type.tier}",
        target=effect.target,
        description=effect.description,
        label=classification.label,
        confidence=classification.confidence,
        signals=classification.signals,
        verdict=best.verdict,
        evidence=best.evidence,
        reason=best.reason,
        sites=sites,
        checked_by=tuple(sorted({test for site in sites for test in site.checked_by})),
        by_crash=best.by_crash,
        test_to_extend=next((site.reached_by[0] for site in gaps if site.reached_by), None),
        hint=effect.hint,
    )


def contractual_verdicts(effects: Sequence[EffectReport]) -> list[Verdict]:
    """The verdicts of the contractual effects that were measured."""
    return [e.verdict for e in effects if e.label is Label.CONTRACTUAL and e.verdict is not None]


def contract_share(effects: Sequence[EffectReport]) -> Share | None:
    verdicts = contractual_verdicts(effects)
    return Share(verdicts.count(Verdict.CHECKED), len(verdicts)) if verdicts else None


def coverage_reason(effects: Sequence[EffectReport], *, tested: bool) -> CoverageReason | None:
    labels = {effect.label for effect in effects}
    if not labels:
        return CoverageReason.NO_EFFECTS_DETECTED
    if labels == {Label.AMBIGUOUS}:
        return CoverageReason.ALL_EFFECTS_AMBIGUOUS
    if Label.CONTRACTUAL not in labels:
        return CoverageReason.NO_CONTRACTUAL_EFFECTS
    if not contractual_verdicts(effects):
        return CoverageReason.NOT_MEASURED
    return None if tested else CoverageReason.NO_TEST_COVERAGE


def _report_sites(effect: Effect, findings: Sequence[SiteFinding] | None) -> tuple[SiteReport, ...]:
    if findings is None:
        return tuple(SiteReport(line=site.line, verdict=None) for site in effect.sites)
    return tuple(
        SiteReport(line=site.line, **asdict(finding))
        for site, finding in zip(effect.sites, findings, strict=True)
    )


def _strength(site: SiteReport) -> tuple[int, bool, bool]:
    """Least for the site that speaks for its effect."""
    return _RANK[site.verdict], site.evidence is not Evidence.PROVED, site.by_crash
