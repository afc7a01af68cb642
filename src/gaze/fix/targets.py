"""What there is to fix: the gaps of a check, or the survivors of mutation testing."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from gaze.fix.writer import Target
from gaze.languages.language import Language
from gaze.measure.measurement import Measurement
from gaze.model.code import Function
from gaze.model.mutation_report import MutationReport
from gaze.model.report import CheckReport, EffectReport, PartReport
from gaze.model.taxonomy import Label, Status, Verdict
from gaze.score.contract import contract_share, effect_id
from gaze.score.figures import Share, rounded_percent
from gaze.score.gaps import ranked_gaps

NOT_RUN = "no test runs it"


class Opening(NamedTuple):
    """A gap, or a mutant that no test notices."""

    id: str
    file: str
    function: str
    line: int
    description: str
    targets: list[Target]
    obstacle: str | None
    """Why some or all of it is no target."""


class Gaps:
    def __init__(self, measurement: Measurement) -> None:
        self._report: CheckReport = measurement.check
        self._targets: dict[int, Target] = {}
        """By the identity of the part's report."""
        self.checked: dict[Target, str] = {}
        """The parts that are checked already, each with the `file:line` that does it."""
        effects = {effect.id: effect for effect in self._effects()}
        for function in measurement.functions:
            for target, part in _parts(function, effects):
                if part.verdict is Verdict.CHECKED:
                    self.checked[target] = part.assertion or ""
                elif part.verdict not in (Verdict.NOT_RUN, Verdict.UNKNOWN):
                    self._targets[id(part)] = target
        self.openings = list(self._openings())

    def _effects(self) -> list[EffectReport]:
        return [effect for function in self._report.functions for effect in function.effects]

    def _openings(self) -> Iterator[Opening]:
        for gap in ranked_gaps(self._report):
            parts = [miss.part for miss in gap.misses]
            others = (part for part in parts if id(part) not in self._targets)
            yield Opening(
                gap.effect.id,
                gap.function.file,
                gap.function.name,
                gap.sites[0].line,
                gap.effect.description,
                [self._targets[id(part)] for part in parts if id(part) in self._targets],
                next((part.reason or NOT_RUN for part in others), None),
            )

    def score(self, closed: Collection[Target]) -> float | None:
        """Contract coverage."""

        def part_now(part: PartReport) -> PartReport:
            is_closed = self._targets.get(id(part)) in closed
            return structs.replace(part, verdict=Verdict.CHECKED) if is_closed else part

        def effect_now(effect: EffectReport) -> EffectReport:
            sites = (structs.replace(s, parts=tuple(map(part_now, s.parts))) for s in effect.sites)
            return structs.replace(effect, sites=tuple(sites))

        share = contract_share(list(map(effect_now, self._effects())))
        return rounded_percent(share.percent) if share else None


def _parts(
    function: Function, reports: dict[str, EffectReport]
) -> Iterator[tuple[Target, PartReport]]:
    for effect in function.effects:
        report = reports[effect_id(function, effect)]
        sites = zip(effect.sites, report.sites, strict=True)
        for site, site_report in sites if report.label is Label.CONTRACTUAL else ():
            for part, found in zip(site.parts, site_report.parts, strict=True):
                if not part.breaks:
                    continue
                near = part.breaks.near_misses
                is_first_caught = found.probe == near[0].description and not found.by_crash
                faults = tuple(probe.edit for probe in near[is_first_caught:] or near)
                tests = tuple(dict.fromkeys((*found.reached_by, *found.checked_by)))
                place = site_report.id, effect, site, part
                yield Target(report.id, function, faults, tests, found.assertion, *place), found


class Survivors:
    def __init__(self, report: MutationReport, languages: Sequence[Language]) -> None:
        self._counts = Counter(mutant.status for mutant in report.mutants)
        self.checked: dict[Target, str] = {}
        edits = {m.id: m.edit for each in languages for m in each.mutants(None).mutants}
        analysed = (f for each in languages for f in each.analyze(with_probes=False).functions)
        functions = {(function.file, function.name): function for function in analysed}
        self.openings = []
        for mutant in report.mutants:
            if mutant.status not in (Status.SURVIVED, Status.NOT_COVERED):
                continue
            targets, obstacle = [], None
            if mutant.status is Status.NOT_COVERED:
                obstacle = NOT_RUN
            elif function := functions.get((mutant.file, mutant.function)):
                targets = [Target(mutant.id, function, (edits[mutant.id],))]
            else:
                obstacle = "it is in no function"
            place = mutant.file, mutant.function, mutant.line
            self.openings.append(Opening(mutant.id, *place, mutant.description, targets, obstacle))

    def score(self, closed: Collection[Target]) -> float | None:
        """The mutation score."""
        judged = self._counts.total() - self._counts[Status.ERROR]
        killed = self._counts[Status.KILLED] + len(closed)
        return rounded_percent(Share(killed, judged).percent) if judged else None
