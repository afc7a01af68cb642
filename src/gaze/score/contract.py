"""From the verdicts of parts to those of sites and effects, and on to contract coverage."""

import hashlib
from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import asdict

from gaze.model.code import Effect, Function, Site
from gaze.model.finding import SiteFinding
from gaze.model.inference import FunctionRef
from gaze.model.report import CoverageReason, EffectReport, PartReport, SiteReport
from gaze.model.taxonomy import Evidence, Label, Verdict
from gaze.score.figures import Share, rounded_percent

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
    identity = effect_id(function, effect)
    sites = tuple(
        _report_site(f"{identity}-{number + 1}", site, findings[number] if findings else None)
        for number, site in enumerate(effect.sites)
    )
    parts = [part for site in sites for part in site.parts]
    speaker, verdict = _speaker(parts), _verdict(parts)
    gaps = sorted((part for part in parts if part.verdict is not Verdict.CHECKED), key=_strength)
    checks = (part for part in parts if part.verdict is Verdict.CHECKED)
    return EffectReport(
        id=identity,
        type=effect.type,
        tier=f"P{effect.type.tier}",
        target=effect.target,
        description=effect.description,
        label=classification.label,
        confidence=classification.confidence,
        signals=classification.signals,
        verdict=verdict,
        evidence=speaker.evidence,
        reason=speaker.reason,
        sites=sites,
        checked_by=tuple(sorted({test for part in checks for test in part.checked_by})),
        by_crash=speaker.by_crash,
        test_to_extend=next((part.reached_by[0] for part in gaps if part.reached_by), None),
        hint=_hint(effect, sites),
        coverage=rounded_percent(100 * float(_checked_share(parts))) if verdict else None,
        via=next((site.via for site in effect.sites if site.via), None),
    )


def _hint(effect: Effect, reports: Sequence[SiteReport]) -> str:
    """What would close each site that is open."""
    pairs = zip(effect.sites, reports, strict=True)
    hints = (
        site.hint or effect.hint for site, each in pairs if each.verdict is not Verdict.CHECKED
    )
    return "; ".join(dict.fromkeys(hints)) or effect.hint


def contractual_verdicts(effects: Sequence[EffectReport]) -> list[Verdict]:
    """The verdicts of the contractual effects that were measured."""
    return [e.verdict for e in effects if e.label is Label.CONTRACTUAL and e.verdict is not None]


def contract_share(effects: Sequence[EffectReport]) -> Share | None:
    """The mean of what the contractual effects earn."""
    earned = [_earned(e) for e in effects if e.label is Label.CONTRACTUAL and e.verdict is not None]
    if not earned:
        return None
    total = sum(earned, Fraction())
    return Share(total.numerator, total.denominator * len(earned))


def _earned(effect: EffectReport) -> Fraction:
    parts = [part for site in effect.sites for part in site.parts]
    return _checked_share(parts) if parts else Fraction(effect.verdict is Verdict.CHECKED)


def _checked_share(parts: Sequence[PartReport]) -> Fraction:
    return Fraction(sum(part.verdict is Verdict.CHECKED for part in parts), len(parts))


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


def _report_site(identity: str, site: Site, findings: SiteFinding | None) -> SiteReport:
    parts = tuple(
        PartReport(
            name=part.name,
            range=part.range,
            **(asdict(findings[number]) if findings else {"verdict": None}),
        )
        for number, part in enumerate(site.parts)
    )
    speaker = _speaker(parts)
    return SiteReport(
        id=identity,
        line=site.line,
        verdict=_verdict(parts),
        evidence=speaker.evidence,
        reason=speaker.reason,
        probe=speaker.probe,
        checked_by=speaker.checked_by,
        assertion=speaker.assertion,
        by_crash=speaker.by_crash,
        reached_by=speaker.reached_by,
        parts=parts,
    )


def _verdict(parts: Sequence[PartReport]) -> Verdict | None:
    verdicts = {part.verdict for part in parts}
    if Verdict.CHECKED in verdicts and len(verdicts) > 1:
        return Verdict.PARTIAL
    return min(verdicts, key=_RANK.__getitem__)


def _speaker(parts: Sequence[PartReport]) -> PartReport:
    """The part that speaks for several: a gap, if there is one."""
    return min(parts, key=lambda part: (part.verdict is Verdict.CHECKED, _strength(part)))


def _strength(part: PartReport) -> tuple[int, bool, bool]:
    return _RANK[part.verdict], part.evidence is not Evidence.PROVED, part.by_crash
