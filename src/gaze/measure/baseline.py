"""The baseline gate: finds the file before a run, and compares with it or writes it after."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import structs

from gaze.languages.detection import languages_of
from gaze.measure.format_1 import Format1
from gaze.measure.partial_suite import why_tests_were_left_out
from gaze.measure.runs import TestRuns
from gaze.model.baseline import Baseline, Entry
from gaze.model.comparison import Comparison, Delta
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.plan import Plan
from gaze.model.project import Project
from gaze.model.report import CheckReport, CoverageReason, FunctionReport, GateResult
from gaze.model.taxonomy import Evidence
from gaze.project.baseline_files import (
    is_being_written,
    read_baseline,
    require_replaceable,
    write_baseline,
)
from gaze.project.state import state_folder
from gaze.score.change import Paired, change_of
from gaze.score.comparison import compare, removed
from gaze.score.entries import entry_of
from gaze.score.gates import judged, unmeasured, why_code_was_left_out
from gaze.score.notes import GATES_DEFERRED, with_notes
from gaze.score.pairing import in_our_terms, pair_up

DEFAULT_FILE = ".gaze/baseline.json"
_GATE = "baseline"
_LIMIT_FLAGS = {
    "baseline.epsilon": "--epsilon",
    "baseline.new_function_threshold": "--new-threshold",
}


class BaselineGate:
    """Whatever is wrong with the file or the flags is raised at once, before any test runs."""

    def __init__(self, project: Project, plan: Plan, runs: TestRuns | None = None) -> None:
        self._project, self._plan = project, plan
        named, on_change = project.settings.baseline.file, plan.gate_on_change
        self._path = baseline_path(project)
        self._format_1 = Format1(project, plan, runs, self._path)
        self._is_output = is_being_written(self._path)
        self._baseline = self._changes = None
        flags = [flag for key, flag in _LIMIT_FLAGS.items() if key in project.overridden]
        flags += ["--gate-on-change"] * (on_change is not None)
        if plan.update_baseline:
            self._refuse_update(flags)
        elif not self._is_output and (named or self._path.exists() or self._path.is_symlink()):
            self._baseline = _load(self._path)
        elif flags and not self._is_output:
            raise GazeError(
                f"{flags[0]} needs a baseline, and there is none at {self._path}; "
                "write one with --update-baseline, or name one with --baseline"
            )
        if on_change is not None:
            from gaze.measure.affected import Affected

            self._changes = Affected(project, plan, on_change, runs)

    def apply(self, report: CheckReport, evidence: Evidence) -> CheckReport:
        if self._plan.update_baseline:
            return self._update(report, evidence)
        if self._is_output and (obstacle := self._why_incomplete(report)):
            gate = unmeasured(_GATE, "the new baseline", 0, obstacle)
            return structs.replace(report, gates=(*report.gates, gate))
        if self._baseline is None or report.scope.nothing_changed:
            return report
        if report.scope.shard:
            return with_notes(report, [GATES_DEFERRED])
        return self._compare(report, evidence, self._baseline)

    def _compare(self, report: CheckReport, evidence: Evidence, baseline: Baseline) -> CheckReport:
        limits, is_whole = self._project.settings.baseline, not report.scope.narrowed_by
        now = [entry_of(function, evidence) for function in report.functions]
        before = list(baseline.entries)
        if baseline.foreign_tool:
            before = in_our_terms(before, now if is_whole else self._everything)
        is_related, whole = False, before
        if not is_whole and not _names(now) <= _names(before):
            # A function that is still in its place, outside this run, was not renamed.
            elsewhere = _names(self._everything) - _names(now)
            is_related = not elsewhere.isdisjoint(_names(before))
            before = [entry for entry in before if (entry.file, entry.function) not in elsewhere]
        pairs = pair_up(before, now)
        if not (pairs or is_related):
            raise GazeError(
                f"The baseline {self._path} has no function in common with this project. "
                "Name the right one with --baseline, or write it anew with --update-baseline."
            )
        entries = [before[pairs[n]] if n in pairs else None for n in range(len(now))]
        is_coarse = any(each.is_coarse for e in before for each in (e.proved, e.inferred) if each)
        if is_coarse:
            entries = list(map(self._format_1.comparable, entries, report.functions))
        deltas = [
            self._gated(compare(function, entry, evidence, limits), function)
            for function, entry in zip(report.functions, entries, strict=True)
        ]
        if is_coarse:
            deltas = list(map(self._format_1.excused, deltas, report.functions))
        unpaired = sorted(set(range(len(before))) - set(pairs.values()))
        gone = [n for n in unpaired if is_whole or self._left_the_paths(before[n])]
        comparison = Comparison(
            epsilon=float(limits.epsilon),
            new_function_threshold=float(limits.new_function_threshold),
            functions=(*deltas, *(removed(before[n], evidence) for n in gone)),
        )
        obstacle = _obstacle(report, deltas, entries, evidence)
        gate = _gate(deltas, obstacle, _blind_spot(entries, evidence))
        doubts = self._changes.doubts() if self._changes and any(d.is_worse for d in deltas) else []
        change = None
        contracts = [entry.contract(evidence) for entry in whole]
        if all(contract and not contract.is_coarse for contract in contracts):
            kept = set() if is_whole else _names(self._everything) - _names(now)
            others = [entry for entry in whole if (entry.file, entry.function) in kept]
            since = self._plan.diff or self._plan.gate_on_change
            changed = (delta.gated if since else None for delta in deltas)
            paired = map(Paired, report.functions, entries, changed)
            change = change_of(list(paired), evidence, since, whole, others)
        gates = (*report.gates, gate)
        return with_notes(
            structs.replace(report, comparison=comparison, change=change, gates=gates),
            [*_notices(baseline, deltas, entries, evidence), *doubts],
        )

    def _gated(self, delta: Delta, function: FunctionReport) -> Delta:
        if self._changes is None:
            return delta
        # To follow a change through the tests takes a run of them, which only a regression merits.
        changes = self._changes if delta.is_worse else self._changes.changes
        is_changed = changes.touches(function.file, function.line, function.end_line)
        return structs.replace(delta, gated=is_changed)

    def _left_the_paths(self, entry: Entry) -> bool:
        """A run that is narrowed only by paths can tell what was removed from them."""
        if self._plan.functions or self._plan.diff is not None:
            return False
        is_inside = self._project.is_target(entry.file)
        return is_inside and (entry.file, entry.function) not in _names(self._everything)

    @cached_property
    def _everything(self) -> list[Entry]:
        """The names of all the project's functions, whatever this run was narrowed to."""
        settings = self._project.settings
        settings = structs.replace(settings, paths=structs.replace(settings.paths, exclude=()))
        found: dict[Entry, None] = {}
        # Support code is measured only where it is named.
        for targets in dict.fromkeys([(), self._project.targets]):
            project = structs.replace(self._project, settings=settings, targets=targets)
            for language in languages_of(project):
                functions = language.analyze(with_probes=False).functions
                found |= dict.fromkeys(Entry(file=f.file, function=f.name) for f in functions)
        return list(found)

    def _refuse_update(self, flags: Sequence[str]) -> None:
        if flags:
            raise GazeError(f"--update-baseline compares nothing; remove it, or {flags[0]}")
        if self._plan.shard:
            raise GazeError("a shard is not a whole run; give --update-baseline to gaze merge")
        if self._is_output:
            raise GazeError(f"--update-baseline writes {self._path} itself; remove the redirection")
        require_replaceable(self._path)

    def _why_incomplete(self, report: CheckReport) -> str | None:
        left_out = why_code_was_left_out(report.diagnostics)
        return left_out or why_tests_were_left_out(self._project, report)

    def _update(self, report: CheckReport, evidence: Evidence) -> CheckReport:
        obstacle = self._why_incomplete(report)
        if not report.functions or any(function.crap is None for function in report.functions):
            obstacle = obstacle or "line coverage was not measured"
        if obstacle:
            raise GazeError(f"the baseline was not written: {obstacle}")
        now = [entry_of(function, evidence) for function in report.functions]
        before = self._replaced_entries(now, report.scope.narrowed_by)
        if evidence is Evidence.PROVED:
            now = self._with_inference(now)
        else:
            # A proof holds for the body that it was made on.
            for new, old in pair_up(before, now).items():
                if before[old].digest == now[new].digest:
                    now[new] = structs.replace(now[new], proved=before[old].proved)
        if self._path == self._project.root / DEFAULT_FILE:
            state_folder(self._project.root)
        write_baseline(self._path, now)
        shown = os.path.relpath(self._path, self._project.root)
        message = f"wrote the baseline {shown}; commit it"
        return with_notes(report, [Diagnostic("baseline-written", message)])

    def _replaced_entries(self, now: Sequence[Entry], narrowed_by: Sequence[str]) -> list[Entry]:
        try:
            baseline = _load(self._path)
        except GazeError:
            return []  # Updating is the remedy for a missing or damaged file.
        before = list(baseline.entries)
        if narrowed_by:
            named = in_our_terms(before, self._everything) if baseline.foreign_tool else before
            if dropped := (_names(named) - _names(now)) & _names(self._everything):
                raise GazeError(
                    f"the baseline was not written: a run narrowed to {' '.join(narrowed_by)} "
                    f"would drop {len(dropped)} of its functions, such as "
                    f"{':'.join(min(dropped))}. Update it from a whole run"
                )
        return before

    def _with_inference(self, now: Sequence[Entry]) -> list[Entry]:
        """So that `gaze crap`, which infers, has something like its own to compare with."""
        from gaze.measure import measure

        plan = Plan(command="check", evidence=Evidence.INFERRED, functions=self._plan.functions)
        # The flags that were given for running the tests are not this plan's to refuse.
        report = measure(structs.replace(self._project, overridden=frozenset()), plan).check
        if why_code_was_left_out(report.diagnostics):
            return list(now)
        inferred = {
            (f.file, f.name, f.digest): entry_of(f, Evidence.INFERRED).inferred
            for f in report.functions
        }
        return [
            structs.replace(
                entry, inferred=inferred.get((entry.file, entry.function, entry.digest))
            )
            for entry in now
        ]


def baseline_path(project: Project) -> Path:
    return project.root / (project.settings.baseline.file or DEFAULT_FILE)


def evidence_of(report: CheckReport) -> Evidence:
    """Of a report of `gaze check`."""
    return Evidence.INFERRED if report.scope.static else Evidence.PROVED


def _load(path: Path) -> Baseline:
    found = read_baseline(path)
    if isinstance(found, CheckReport):
        evidence = evidence_of(found)
        found = Baseline(tuple(entry_of(function, evidence) for function in found.functions))
    if all(entry.crap is None for entry in found.entries):
        raise GazeError(
            f"The baseline {path} holds no CRAP score. Write it anew with --update-baseline."
        )
    return found


def _names(entries: Collection[Entry]) -> set[tuple[str, str]]:
    return {(entry.file, entry.function) for entry in entries}


def _obstacle(
    report: CheckReport,
    deltas: Sequence[Delta],
    entries: Sequence[Entry | None],
    evidence: Evidence,
) -> str | None:
    if left_out := why_code_was_left_out(report.diagnostics):
        return left_out
    for function, delta in zip(report.functions, deltas, strict=True):
        lacks_contract = function.contract_coverage_reason is CoverageReason.NOT_MEASURED
        if (function.crap is None and not report.scope.static) or (
            lacks_contract and delta.baseline_gaze_crap is not None
        ):
            return f"{function.name} in {function.file} was not measured"
    known = [entry for entry in entries if entry]
    if report.scope.static and known and not any(entry.contract(evidence) for entry in known):
        return "it has no inferred GazeCRAP, which is all that --static can compare"
    return None


def _blind_spot(entries: Sequence[Entry | None], evidence: Evidence) -> str | None:
    """Why a lost check could have gone unseen."""
    known = [entry for entry in entries if entry]
    if evidence is Evidence.INFERRED and any(entry.proved for entry in known):
        return "its proved checks were not compared, which takes gaze check"
    if not all(entry.contract(evidence) for entry in known):
        return f"it holds no {evidence} checks for some functions, so a lost one would not show"
    return None


def _gate(deltas: Sequence[Delta], obstacle: str | None, blind_spot: str | None) -> GateResult:
    if obstacle:
        return unmeasured(_GATE, "the baseline", 0, obstacle)
    worse = [delta for delta in deltas if delta.is_worse]
    failing = [delta for delta in worse if delta.gated]
    if not failing:
        which = "changed function" if worse else "function"
        message = f"no {which} regressed from the baseline"
        if blind_spot:
            message = f"each {which}'s scores are within the baseline; {blind_spot}"
        return judged(_GATE, 0, 0, True, message)
    first = failing[0]
    others = f" and {len(failing) - 1} more" if failing[1:] else ""
    message = f"{first.name} in {first.file}{others} regressed from the baseline"
    return judged(_GATE, 0, len(failing), False, message)


def _notices(
    baseline: Baseline, deltas: Sequence[Delta], entries: Sequence[Entry | None], evidence: Evidence
) -> Iterator[Diagnostic]:
    if baseline.foreign_tool:
        yield Diagnostic(
            "foreign-baseline",
            f"the baseline is from {baseline.foreign_tool}, whose counting rules differ, so a "
            "score can move though the code did not; --update-baseline replaces it",
        )
    if any(entry and (held := entry.contract(evidence)) and held.is_coarse for entry in entries):
        yield Diagnostic(
            "old-baseline",
            "the baseline is from a Gaze that took any caught break for a check, so a check that "
            "only grew weaker does not show. Refresh it with gaze check --update-baseline",
        )
    unlike = sum(
        entry is not None and delta.gaze_crap is not None and entry.contract(evidence) is None
        for delta, entry in zip(deltas, entries, strict=True)
    )
    if unlike:
        yield Diagnostic(
            "unlike-evidence",
            f"GazeCRAP is {evidence} here but not in the baseline, so it was not compared for "
            f"{unlike} of the functions; gaze check --update-baseline stores both kinds",
        )
