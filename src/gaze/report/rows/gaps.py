"""The row of a gap: what slipped through, and where to catch it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gaze.model.report import CoverageReason, EffectReport, PartReport, SiteReport, Summary
from gaze.model.taxonomy import EffectType, Evidence, Verdict
from gaze.report import words
from gaze.report.outcomes import OUTCOMES, outcome_of
from gaze.report.rows.sheet import Fact, Row, facts
from gaze.score.gaps import Gap, Miss, parts_of

_MOST_MISSES = 4
_MOST_WEAK_ASSERTIONS = 2
_CODE = re.compile(r"""^(["'].*["']|[^\s`]+)(?=( #\d+)?$)""")


def gap_row(gap: Gap, summary: Summary, fix: str) -> Row:
    function, effect = gap.function, gap.effect
    wrong = _what_is_wrong(gap)
    gaze_crap = words.score(function.gaze_crap, summary.gaze_crap_threshold)
    return Row(
        id=effect.id,
        file=function.file,
        line=gap.misses[0].site.line,
        function=function.name,
        outcome=OUTCOMES[gap.verdict],
        description=effect.description,
        aside=f"contract {words.percent(function.contract_coverage)}, GazeCRAP {gaze_crap}",
        is_gap=True,
        explanation=wrong,
        sentence=f"{function.name} {effect.description}: {wrong}.",
        advice=list(_advice(gap)),
        todo=effect.hint,
        fix=fix,
    )


def part_name(effect: EffectReport, part: PartReport) -> str:
    """Code is quoted. A result's target is a type or a position, which names no value."""
    if effect.type is EffectType.RETURN_VALUE and part.name == effect.target:
        return "the result"
    return _CODE.sub(r"`\g<0>`", part.name)


def slip(effect: EffectReport, part: PartReport) -> str | None:
    """The change that no assertion noticed, such as "`tax` one higher"."""
    return f"{part_name(effect, part)} {part.missed}" if part.missed else None


def explanation(found: PartReport | SiteReport) -> str:
    """Why it has its verdict."""
    meaning = outcome_of(found.verdict).meaning
    if found.by_crash and found.verdict is Verdict.CHECKED:
        meaning = "breaking it crashes a test inside an assertion"
    if found.evidence is not Evidence.INFERRED or found.verdict is Verdict.UNKNOWN:
        return found.reason or meaning
    return f"{meaning} (inferred: {found.reason})" if found.reason else f"{meaning} (inferred)"


def share_checked(parts: list[PartReport]) -> str:
    checked = sum(part.verdict is Verdict.CHECKED for part in parts)
    is_inferred = all(part.evidence is Evidence.INFERRED for part in parts)
    verb = "is" if checked == 1 else "are"
    return f"{checked} of its {len(parts)} parts {verb} checked" + " (inferred)" * is_inferred


def _all_parts(effect: EffectReport) -> list[PartReport]:
    return [part for site in effect.sites for part in parts_of(effect, site)]


def _what_is_wrong(gap: Gap) -> str:
    if gap.verdict is Verdict.PARTIAL:
        return share_checked(_all_parts(gap.effect))
    is_untested = gap.function.contract_coverage_reason is CoverageReason.NO_TEST_COVERAGE
    if is_untested and gap.verdict is Verdict.NOT_RUN:
        return "no test runs this function"
    return explanation(next(part for _, part in gap.misses if part.verdict is gap.verdict))


def _advice(gap: Gap) -> Iterator[Fact]:
    missed = [*_slips(gap), *_other_misses(gap)]
    if len(missed) > _MOST_MISSES:
        more = len(missed) - _MOST_MISSES + 1
        missed[_MOST_MISSES - 1 :] = [Fact("and", f"{more} more, which gaze check -v shows")]
    yield from missed
    parts = [miss.part for miss in gap.misses]
    weak = dict.fromkeys(part.assertion for part in parts if part.verdict is Verdict.SHALLOW)
    yield from facts("too weak", *list(weak)[:_MOST_WEAK_ASSERTIONS], is_code=True)
    yield from facts("crashes", next((p.crashed for p in parts if p.crashed), None), is_code=True)
    yield from facts("via", gap.effect.via, is_code=True)
    tests = (part.reached_by[0] for part in parts if part.reached_by)
    yield from facts("extend", next(tests, None), is_code=True)


def _slips(gap: Gap) -> Iterator[Fact]:
    lines = defaultdict(list)
    for site, part in gap.misses:
        if change := slip(gap.effect, part):
            lines[change].append(site.line)
    for change, found in lines.items():
        place = f" ({words.line_numbers(found)})" if gap.effect.sites[1:] else ""
        yield Fact("missed", change + place)


def _other_misses(gap: Gap) -> Iterator[Fact]:
    """Those that no change was tried on, unless the gap's own verdict says it all."""
    groups: dict[Verdict | None, list[Miss]] = defaultdict(list)
    for miss in gap.misses:
        if not miss.part.missed:
            groups[miss.part.verdict].append(miss)
    for verdict, misses in groups.items():
        if len(misses) < len(_all_parts(gap.effect)):
            named = (part for site, part in misses if _is_told_apart(site, verdict))
            names = ", ".join(dict.fromkeys(part_name(gap.effect, part) for part in named))
            text = words.line_numbers(miss.site.line for miss in misses)
            text += f" ({names})" if names else ""
            if verdict is Verdict.UNKNOWN and gap.verdict is not verdict:
                text += f": {explanation(misses[0].part)}"
            yield Fact(outcome_of(verdict).name, text)


def _is_told_apart(site: SiteReport, verdict: Verdict | None) -> bool:
    return any(part.verdict is not verdict for part in site.parts)
