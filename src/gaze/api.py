"""The functions that the commands do their work through. `gaze.library` is the public part.

`settings` overrides the project's by dotted key, such as `{"run.jobs": 2}`. Each function raises
`GazeError` when it cannot measure; a failed gate is part of the report.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import structs

from gaze.model.code import Analysis
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.mutation_report import Estimate, MutationReport, Report
from gaze.model.progress import Progress, SilentProgress
from gaze.model.project import Project
from gaze.model.quality import Quality
from gaze.model.report import CheckReport
from gaze.model.risk import Risk
from gaze.model.scope import Selection, Shard
from gaze.pipeline.baseline import BaselineGate, evidence_of
from gaze.pipeline.stored import changed_since, keep, latest_result, source_digests
from gaze.project.discovery import open_project
from gaze.project.documents import Document, scan_documents
from gaze.project.results import read_result
from gaze.project.settings import override

PathArguments = Sequence[str | os.PathLike[str]]
Overrides = Mapping[str, object] | None


def check(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    functions: Sequence[str] = (),
    diff: str | None = None,
    shard: str | None = None,
    update_baseline: bool = False,
    gate_on_change: str | None = None,
    settings: Overrides = None,
    progress: Progress | None = None,
) -> CheckReport:
    """Prove which effects the tests check, and score, gate and store the result."""
    from gaze.pipeline.check import check_project

    selection = _selection(functions, diff, shard, settings)
    project = _open(paths, config, settings)
    sources = source_digests(project.root, project.files)
    gate = BaselineGate(project, selection, update=update_baseline, on_change=gate_on_change)
    report = check_project(project, selection, sources, progress or SilentProgress())
    return keep(project.root, gate.apply(report, evidence_of(report)), sources)


def check_static(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    functions: Sequence[str] = (),
    diff: str | None = None,
    shard: str | None = None,
    gate_on_change: str | None = None,
    settings: Overrides = None,
) -> CheckReport:
    """As `check`, with verdicts inferred from syntax. Runs none of the project."""
    from gaze.pipeline.static import check_statically, refuse_run_flags

    refuse_run_flags(settings or (), "remove --static")
    selection = structs.replace(_selection(functions, diff, shard, settings), static=True)
    project = _open(paths, config, settings)
    sources = source_digests(project.root, project.files)
    gate = BaselineGate(project, selection, update=False, on_change=gate_on_change)
    report = check_statically(project, selection, sources)
    return keep(project.root, gate.apply(report, evidence_of(report)), sources)


def crap(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    functions: Sequence[str] = (),
    coverprofile: Path | None = None,
    prove: bool = False,
    update_baseline: bool = False,
    gate_on_change: str | None = None,
    settings: Overrides = None,
    progress: Progress | None = None,
) -> Risk:
    """CRAP and GazeCRAP, gated and compared with the baseline. `coverprofile` spares the run."""
    from gaze.pipeline.crap import score_project
    from gaze.pipeline.static import refuse_run_flags

    if coverprofile and prove:
        raise GazeError("--prove runs the tests and --coverprofile runs nothing; remove one")
    if coverprofile:
        refuse_run_flags(settings or (), "remove --coverprofile")
    selection = structs.replace(_selection(functions, None, None, settings), static=not prove)
    project = _open(paths, config, settings)
    gate = BaselineGate(project, selection, update=update_baseline, on_change=gate_on_change)
    risk = score_project(project, selection, coverprofile, progress or SilentProgress())
    return structs.replace(risk, report=gate.apply(risk.report, risk.evidence))


def mutate(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    functions: Sequence[str] = (),
    ids: Sequence[str] = (),
    diff: str | None = None,
    shard: str | None = None,
    coverage_profile: Path | None = None,
    settings: Overrides = None,
    progress: Progress | None = None,
) -> MutationReport:
    """Run the tests against each mutant, and score, gate and store the result."""
    from gaze.pipeline.mutate import mutate_project

    selection = _selection(functions, diff, shard, settings, ids, coverage_profile)
    project = _open(paths, config, settings)
    sources = source_digests(project.root, project.files)
    report = mutate_project(project, selection, sources, progress or SilentProgress())
    return keep(project.root, report, sources)


def estimate(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    functions: Sequence[str] = (),
    ids: Sequence[str] = (),
    diff: str | None = None,
    shard: str | None = None,
    coverage_profile: Path | None = None,
    settings: Overrides = None,
) -> Estimate:
    """Count the mutants that `mutate` would report. Runs no tests."""
    from gaze.pipeline.mutate import estimate_project

    selection = _selection(functions, diff, shard, settings, ids, coverage_profile)
    project = _open(paths, config, settings)
    return estimate_project(project, selection, source_digests(project.root, project.files))


def analyze(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    functions: Sequence[str] = (),
    include_unexported: bool = False,
    settings: Overrides = None,
) -> Analysis:
    """The functions and their classified effects. Runs none of the project."""
    from gaze.pipeline.analyze import analyze_project

    selection = Selection(
        functions=tuple(functions), static=True, public_only=not include_unexported
    )
    return analyze_project(_open(paths, config, settings), selection)


def quality(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    functions: Sequence[str] = (),
    include_unexported: bool = False,
    prove: bool = False,
    settings: Overrides = None,
    progress: Progress | None = None,
) -> Quality:
    """Each test with its targets and assertions, scored and gated. Only `prove` runs tests."""
    from gaze.pipeline.quality import assess_project
    from gaze.pipeline.static import refuse_run_flags

    if not prove:
        refuse_run_flags(settings or (), "add --prove")
    selection = structs.replace(
        _selection(functions, None, None, settings),
        static=not prove,
        public_only=not include_unexported,
    )
    return assess_project(_open(paths, config, settings), selection, progress or SilentProgress())


def docscan(
    paths: PathArguments = (), *, config: Path | None = None, settings: Overrides = None
) -> tuple[list[Document], list[Diagnostic]]:
    """The Markdown that classification reads, by priority and path."""
    return scan_documents(_open(paths, config, settings))


def view(file: Path | None = None) -> tuple[Report, list[str], Path]:
    """A stored or saved report, by default the latest; the files changed since; and their root."""
    is_stored = file is not None and file.parent.parts[-2:] == (".gaze", "results")
    project = open_project([str(file.parents[2])] if file and is_stored else [])
    result = read_result(file) if file else latest_result(project)
    return result.report, changed_since(project, result), project.root


def merge(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    update_baseline: bool = False,
    gate_on_change: str | None = None,
    settings: Overrides = None,
) -> tuple[Report, list[str]]:
    """Join the shards in these files and folders, or the stored ones; gate and store the whole.

    Returns it, and the files that have changed since the shards ran.
    """
    from gaze.pipeline.merge import find_shards, merge_shards, require_fitting_gates

    project = _open((), config, settings)
    shards = find_shards(project.root, [Path(path) for path in paths])
    report = merge_shards(project, shards, project.settings)
    require_fitting_gates(report, settings or {})
    selection = _selection((), None, None, settings)
    if isinstance(report, CheckReport):
        gate = BaselineGate(project, selection, update=update_baseline, on_change=gate_on_change)
        report = gate.apply(report, evidence_of(report))
    elif (
        update_baseline or gate_on_change or any(k.startswith("baseline.") for k in settings or ())
    ):
        raise GazeError("a baseline does not apply to shards of gaze mutate")
    return keep(project.root, report, shards[0].sources), changed_since(project, shards[0])


def _open(paths: PathArguments, config: Path | None, flags: Overrides) -> Project:
    project = open_project([os.fspath(path) for path in paths], config)
    return structs.replace(project, settings=override(project.settings, flags or {}))


def _selection(
    functions: Sequence[str],
    diff: str | None,
    shard: str | None,
    flags: Overrides,
    ids: Sequence[str] = (),
    coverage_profile: Path | None = None,
) -> Selection:
    return Selection(
        functions=tuple(functions),
        ids=tuple(ids),
        diff=diff,
        shard=None if shard is None else Shard.parse(shard),
        coverage_profile=coverage_profile,
        overridden=frozenset(flags or ()),
    )
