"""Which effects the tests check less than they did.

A simple function's GazeCRAP barely moves when it loses a check, so each effect is watched.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from gaze.model.baseline import Contract, Entry
from gaze.model.report import EffectReport, FunctionReport
from gaze.model.taxonomy import Evidence, Label
from gaze.score import risk
from gaze.score.entries import effect_key, is_caught
from gaze.score.figures import Share

_MOST_EFFECTS = 60


def earlier_coverage(
    function: FunctionReport, entry: Entry, shares: Mapping[str, float]
) -> Iterator[tuple[EffectReport, float]]:
    """Each effect that was contractual then, with its share. Only `incidental` excuses one."""
    now = [e for e in function.effects if e.verdict and e.label is not Label.INCIDENTAL]
    yield from (
        (effect, shares[effect_key(effect)]) for effect in now if effect_key(effect) in shares
    )
    # A target may have been renamed. The best covered of the new names stands for the best old.
    present = set(map(effect_key, function.effects))
    gone = [key for key in shares if key not in present and entry.digest != function.digest]
    others = [effect for effect in now if effect_key(effect) not in shares]
    others.sort(key=lambda effect: (-(effect.coverage or 0), not is_caught(effect)))
    for key in sorted(gone, key=lambda key: -shares[key]):
        if heir := next((e for e in others if e.type == key.partition(" ")[0]), None):
            others.remove(heir)
            yield heir, shares[key]


def lost_checks(function: FunctionReport, entry: Entry, evidence: Evidence) -> list[str]:
    contract = entry.contract(evidence)
    if contract is None:
        return []
    if contract.effects is not None:
        # Inference often cannot follow a new branch, so after an edit only a total loss counts.
        is_exact = evidence is Evidence.PROVED or entry.digest == function.digest
        return [
            f"{'less' if effect.coverage else 'no longer'} checked: it {effect.description}"
            for effect, before in earlier_coverage(function, entry, contract.effects)
            if (effect.coverage or 0) < before and (is_exact or not effect.coverage)
        ]
    # Format 1 names only what was proved. At 100%, inference credited those effects too.
    is_named = entry.proved and (evidence is Evidence.PROVED or contract.contract_coverage == 100)
    checked = dict.fromkeys(entry.proved.checked if entry.proved and is_named else (), 100.0)
    lost = [each for each, _ in earlier_coverage(function, entry, checked) if not is_caught(each)]
    if lost or evidence is Evidence.PROVED:
        return [f"no longer checked: it {effect.description}" for effect in lost]
    before, now = _fewest_caught(entry, contract), sum(map(is_caught, function.effects))
    is_measured = any(effect.verdict for effect in function.effects)
    if is_measured and entry.digest == function.digest and now < min(before, len(function.effects)):
        return [f"assertions seem to check {now} of its effects, and did {before}"]
    return []


def coarse_gaze_crap(function: FunctionReport, entry: Entry, contract: Contract) -> float | None:
    """As format 1 counted it. More effects are detected now, so an unedited body keeps its own."""
    promises = [e for e in function.effects if e.label is Label.CONTRACTUAL and e.verdict]
    promises = [effect for effect in promises if not effect.via]
    if not promises:
        return None
    if entry.digest == function.digest:
        return contract.gaze_crap
    share = Share(sum(map(is_caught, promises)), len(promises))
    return round(risk.crap(function.complexity, share), 2)


def _fewest_caught(entry: Entry, inferred: Contract) -> int:
    """Format 1 lists no inferred checks, but its percentages tell how many there were at least."""
    share, proved = _fraction(inferred), entry.proved
    if proved and proved.checked and _fraction(proved):
        return round(share * len(proved.checked) / _fraction(proved))
    return share.numerator


def _fraction(contract: Contract) -> Fraction:
    return Fraction((contract.contract_coverage or 0) / 100).limit_denominator(_MOST_EFFECTS)
