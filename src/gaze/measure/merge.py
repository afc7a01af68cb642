"""`gaze merge`: joins the shards of one run into the report of the whole."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import structs

from gaze.measure.baseline import BaselineGate, evidence_of
from gaze.measure.stored import changed_since, is_inside, keep, source_digests
from gaze.model.errors import GazeError
from gaze.model.mutation_report import MutationReport, Report
from gaze.model.plan import MUTATION_GATES, Plan
from gaze.model.project import Project
from gaze.model.report import CheckReport
from gaze.model.scope import ShardStamp
from gaze.model.settings import Scoring, Settings
from gaze.project.digests import digest
from gaze.project.files import own_files
from gaze.project.results import StoredResult, kind_of, read_result, stored_files
from gaze.score.assemble import report_of_functions
from gaze.score.mutation import build_mutation_report
from gaze.score.over_specification import pooled

_MISSING_NAMED = 5


def merge(project: Project, paths: Sequence[Path], plan: Plan) -> Report:
    """Join the shards at the paths, or the stored ones; gate and store the whole."""
    shards = _find_shards(project.root, paths)
    report = merge_shards(project, shards, project.settings)
    _require_fitting_gates(report, project.overridden)
    if isinstance(report, CheckReport):
        report = BaselineGate(project, plan).apply(report, evidence_of(report))
    elif (
        plan.update_baseline
        or plan.gate_on_change
        or any(key.startswith("baseline.") for key in project.overridden)
    ):
        raise GazeError("a baseline does not apply to shards of gaze mutate")
    return keep(project.root, report, shards[0].sources)


def _find_shards(root: Path, paths: Sequence[Path]) -> list[StoredResult]:
    """Those at the paths; with none, the stored shards of the run that was split last."""
    if paths:
        return [result for path in paths for result in _shards_at(path)]
    for path in stored_files(root, "*-shard-*"):
        latest = read_result(path)
        pattern = f"{kind_of(latest.report)}-shard-*-of-{_stamp(latest).count}"
        return [read_result(each) for each in sorted(stored_files(root, pattern))]
    raise GazeError(
        f"no shards are stored in {root}; run gaze check or gaze mutate with --shard I/N, "
        "or name the files"
    )


def merge_shards(project: Project, shards: Sequence[StoredResult], settings: Settings) -> Report:
    _require_one_whole_run(shards)
    _require_current(project, shards)
    reports = [shard.report for shard in shards]
    first = reports[0]
    scope = structs.replace(first.scope, shard=None)
    # That a shard could not be stored where it ran says nothing about the whole.
    diagnostics = [d for each in reports for d in each.diagnostics if d.code != "not-stored"]
    if isinstance(first, MutationReport):
        mutants = [m for each in reports if isinstance(each, MutationReport) for m in each.mutants]
        return build_mutation_report(mutants, diagnostics, settings.gates, scope)
    checks = [each for each in reports if isinstance(each, CheckReport)]
    functions = [function for each in checks for function in each.functions]
    fragile = pooled([each.over_specification for each in checks], overlapping=True)
    # The functions were scored by the shards, under their thresholds.
    scoring = Scoring(first.summary.crap_threshold, first.summary.gaze_crap_threshold)
    settings = structs.replace(settings, scoring=scoring)
    return report_of_functions(functions, diagnostics, settings, scope, fragile)


def _require_fitting_gates(report: Report, flags: Iterable[str]) -> None:
    """A gate that was asked for by a flag must not pass by being for the other command."""
    for name in (key.removeprefix("gates.") for key in flags if key.startswith("gates.")):
        if (name in MUTATION_GATES) != isinstance(report, MutationReport):
            flag = "--" + name.replace("_", "-")
            raise GazeError(f"{flag} does not apply to shards of gaze {kind_of(report)}")


def _shards_at(path: Path) -> Iterator[StoredResult]:
    if not path.is_dir():
        yield read_result(path)
        return
    results = (read_result(file) for file in sorted(path.rglob("*.json")))
    shards = [result for result in results if result.report.scope.shard]
    if not shards:
        raise GazeError(f"{path} holds no shards")
    yield from shards


def _stamp(result: StoredResult) -> ShardStamp:
    if result.report.scope.shard is None:
        raise GazeError(f"{result.path} is not a shard; only runs with --shard I/N are merged")
    return result.report.scope.shard


def _require_one_whole_run(shards: Sequence[StoredResult]) -> None:
    count = _stamp(shards[0]).count
    seen: dict[int, Path] = {}
    for shard in shards:
        if shard.is_coarse:
            raise GazeError(
                f"{shard.path} is from an earlier Gaze, whose contract coverage would pass gates "
                "that today's does not. Run every shard again; gaze view still opens this one"
            )
        if difference := _difference(shards[0], shard):
            raise GazeError(
                f"{shards[0].path} and {shard.path} are not shards of one run: {difference}. "
                "Run every shard on the same files, with the same options"
            )
        index = _stamp(shard).index
        if index in seen:
            raise GazeError(
                f"shard {index}/{count} is given twice, in {seen[index]} and {shard.path}; keep one"
            )
        seen[index] = shard.path
    if missing := [f"{index}/{count}" for index in range(count) if index not in seen]:
        named = ", ".join(missing[:_MISSING_NAMED]) + (", ..." if missing[_MISSING_NAMED:] else "")
        raise GazeError(f"missing {len(missing)} of {count} shards: {named}; run or name them too")


def _require_current(project: Project, shards: Sequence[StoredResult]) -> None:
    reports = [shard.report for shard in shards]
    measured = {
        entry.file
        for each in reports
        for entry in (each.mutants if isinstance(each, MutationReport) else each.functions)
    }
    if not any(is_inside(project.root, file) for file in measured):
        return  # A job that only joins the shards has no checkout that they could lag behind.
    if stored := next((shard for shard in shards if shard.sources is not None), None):
        changed = changed_since(project, stored)
    else:
        # A saved report has only one digest for all, which covers ignored files that were named.
        paths = [each for each in reports[0].scope.narrowed_by if not each.startswith("--")]
        now = source_digests(project.root, own_files(project.root, tuple(paths)).files)
        is_current = digest(sorted(now.items())) == _stamp(shards[0]).sources
        changed = [] if is_current else ["a source or test"]
    if changed:
        others = f" and {len(changed) - 1} more" if changed[1:] else ""
        raise GazeError(
            f"{changed[0]}{others} changed since the shards ran; run every shard again "
            "[stale-results]"
        )


def _difference(one: StoredResult, other: StoredResult) -> str | None:
    ours, theirs = _stamp(one), _stamp(other)
    if kind_of(one.report) != kind_of(other.report):
        return "one is from gaze check and the other from gaze mutate"
    if one.report.scope.static != other.report.scope.static:
        return "only one is from --static"
    if ours.count != theirs.count:
        return f"one is among {ours.count} shards and the other among {theirs.count}"
    if ours.sources != theirs.sources:
        return "their sources or tests differ"
    if ours.selection != theirs.selection:
        return "their selections or settings differ"
    return None
