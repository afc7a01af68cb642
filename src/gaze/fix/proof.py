"""Keeps the proposals that are proved, by measuring a copy of the project that has them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import structs

from gaze.fix.edits import Draft, Proposal, read_originals
from gaze.fix.scratch import copy_of
from gaze.fix.writer import Target, Writer
from gaze.languages.detection import languages_of
from gaze.languages.language import Language
from gaze.measure.proof import prove_sites
from gaze.measure.runs import TestRuns
from gaze.model.code import Edit, Function
from gaze.model.outcome import Goal, Job, Outcome
from gaze.model.plan import Plan
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.taxonomy import Verdict
from gaze.project.state import write_atomically


@dataclass
class Proved:
    originals: dict[str, bytes] = field(default_factory=dict)
    closes: dict[Proposal, list[Target]] = field(default_factory=dict)
    """The targets under whose faults each proposal fails."""


class _WitnessedRuns(TestRuns):
    """Notes every assertion that failed, where a verdict names only one."""

    def __init__(self, project: Project, plan: Plan, language: Language, progress: Progress):
        super().__init__(project, plan, [language], progress)
        self.assertions: dict[Edit, set[str | None]] = defaultdict(set)

    def try_faults(
        self, language: Language, stage: str, jobs: Sequence[Job]
    ) -> list[list[Outcome]]:
        results = super().try_faults(language, "Proving the assertions", jobs)
        for job, outcomes in zip(jobs, results, strict=True):
            witnesses = (outcome.assertion_failure for outcome in outcomes)
            self.assertions[job.edits[0]].update(each.assertion for each in witnesses if each)
        return results


@dataclass
class Prover:
    project: Project
    plan: Plan
    language: str
    writer: Writer
    checked: Mapping[Target, str]
    """The parts that must stay checked, each with the `file:line` of its assertion."""
    progress: Progress

    def prove(self, proposals: Sequence[Proposal], targets: Sequence[Target]) -> Proved:
        originals = read_originals(self.project.root, proposals)
        draft = Draft(originals, proposals)
        with copy_of(self.project) as copy:
            while draft.proposals:
                self.progress.start("Running the changed tests")
                if failing := self.writer.failing(draft):
                    draft = Draft(originals, (p for p in draft.proposals if p not in failing))
                    continue
                for file, content in (originals | draft.files).items():
                    if (copy.root / file).read_bytes() != content:
                        write_atomically(copy.root / file, content)
                closes = self._closed_by(copy, draft, targets)
                dropped = [each for each in draft.proposals if each not in closes]
                if _are_apart(dropped, closes):
                    return Proved(originals, closes)
                # What an assertion reads may change what the next one finds.
                targets = list(dict.fromkeys(each for some in closes.values() for each in some))
                draft = Draft(originals, closes)
        return Proved()

    def _closed_by(
        self, copy: Project, draft: Draft, targets: Sequence[Target]
    ) -> dict[Proposal, list[Target]]:
        rewriters = dict(_rewriters(draft))
        guarded = [target for target, place in self.checked.items() if place in rewriters]
        [language] = (each for each in languages_of(copy) if each.name == self.language)
        with _WitnessedRuns(copy, self.plan, language, self.progress) as runs:
            caught = _caught([*targets, *guarded], language, runs)
        if runs.is_interrupted:
            raise KeyboardInterrupt
        closes = defaultdict(list)
        for target in filter(caught.__contains__, targets):
            for proposal in {p for place in caught[target] for p in draft.at(place)}:
                closes[proposal].append(target)
        looser = {p for t in guarded if t not in caught for p in rewriters[self.checked[t]]}
        return {p: closes[p] for p in draft.proposals if p in closes and p not in looser}


def _are_apart(some: Collection[Proposal], others: Collection[Proposal]) -> bool:
    """Whether no test runs both one of these and one of those."""
    tests = {test for proposal in others for test in proposal.tests}
    return all(proposal.tests and tests.isdisjoint(proposal.tests) for proposal in some)


def _rewriters(draft: Draft) -> Iterator[tuple[str, list[Proposal]]]:
    """Each `file:line` that is replaced, with the proposals that do it."""
    for file, edits in draft.edits.items():
        for edit, proposals in edits.items():
            for line in range(edit.line, edit.line + edit.removed):
                yield f"{file}:{line}", proposals


def _caught(
    targets: Sequence[Target], language: Language, runs: _WitnessedRuns
) -> dict[Target, set[str | None]]:
    """Those that `gaze check` would call checked, or the mutants that fail an assertion."""
    if not targets[0].part:
        jobs = [Job(each.faults, Goal.COMPARISON, each.function.name) for each in targets]
        results = zip(targets, runs.try_faults(language, "", jobs), strict=True)
        return {t: runs.assertions[t.faults[0]] for t, (result,) in results if result.is_compared}
    findings = prove_sites(language, list(map(_narrowed, targets)), runs)
    return {
        target: runs.assertions[target.part.breaks.near_misses[0].edit]
        for target, [[[finding]]] in zip(targets, findings, strict=True)
        if finding.verdict is Verdict.CHECKED and target.part and target.part.breaks
    }


def _narrowed(target: Target) -> Function:
    """Its function, with no other part."""
    assert target.effect and target.site
    site = structs.replace(target.site, parts=[target.part])
    return structs.replace(target.function, effects=[structs.replace(target.effect, sites=[site])])
