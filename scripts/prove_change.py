"""Gaze's own gate: proves the functions that a change edits, with the tests that import them.

    .venv/bin/python scripts/prove_change.py [REF]

The change is what differs from REF: by default from main, or on main the last commit. The whole
suite takes minutes and mostly starts other processes, so only the in-process tests are used, and
only the effects that they run, and that the budget allows, are gated.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import fmean

ROOT = Path(__file__).resolve().parents[1]
MINIMUM = 50
BUDGET_SECONDS = 45
MOST_FUNCTIONS, MOST_TEST_FILES = 20, 4


def commit(ref: str) -> str:
    command = ["git", "rev-parse", "--verify", "--quiet", ref]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()


def default_ref() -> str:
    refs = (ref for ref in ("main", "origin/main") if commit(ref) not in ("", commit("HEAD")))
    return next(refs, "HEAD~1" if commit("HEAD~1") else "HEAD")


def importers(file: str) -> set[str]:
    module = file.removeprefix("src/").removesuffix(".py").removesuffix("/__init__")
    pattern = re.compile(rf"^from {module.replace('/', '[.]')} import", re.MULTILINE)
    tests = (path for path in ROOT.glob("tests/**/test_*.py") if "fixtures" not in path.parts)
    return {str(path.relative_to(ROOT)) for path in tests if pattern.search(path.read_text())}


def main(ref: str) -> int:
    from gaze.measure import measure
    from gaze.model.plan import ANALYZE, CHECK
    from gaze.model.taxonomy import Label, Verdict
    from gaze.project.changes import changes_since
    from gaze.project.discovery import open_project
    from gaze.project.flags import with_flags
    from gaze.report.request import Request, sheet_of
    from gaze.score.gates import without_gates_not_applied

    changes = changes_since(ROOT, ref)
    files = [file for file in changes.spans if re.fullmatch(r"src/gaze/.*\.py", file)]
    tests_of = {file: found for file in files if (found := importers(file))}
    paths = [str(ROOT / file) for file in tests_of]
    listed = replace(ANALYZE, public_only=False)
    functions = measure(open_project(paths), listed).functions if paths else ()
    edited = [f for f in functions if changes.touches(f.file, f.line, f.end_line) and f.effects]
    chosen, tests = [], set()
    for function in sorted(edited, key=lambda each: -each.complexity):
        more = tests | tests_of[function.file]
        if len(chosen) < MOST_FUNCTIONS and (len(more) <= MOST_TEST_FILES or not tests):
            chosen.append(f"{function.file}:{function.name}")
            tests = more
    print(
        f"Since {ref}, {len(files)} source files changed, and tests import {len(tests_of)} of "
        f"them. Proving {len(chosen)} of their {len(edited)} edited functions."
    )
    if not chosen:
        return 0
    paths = sorted({str(ROOT / name.partition(":")[0]) for name in chosen})
    flags = {"run.test_args": ["--in-process", *sorted(tests)]}
    plan = replace(CHECK, functions=tuple(chosen), uses_baseline=False, stores_result=False)
    plan = replace(plan, budget=BUDGET_SECONDS)
    report = measure(with_flags(open_project(paths), flags), plan).check
    for note in without_gates_not_applied(report.diagnostics):
        print(note.message)
    shares = [
        effect.coverage or 0
        for function in report.functions
        for effect in function.effects
        if effect.label is Label.CONTRACTUAL
        and effect.verdict not in (Verdict.NOT_RUN, Verdict.UNKNOWN)
    ]
    if not shares:
        print("None of their contractual effects was run and judged, so nothing is gated.")
        return 0
    if has_failed := fmean(shares) < MINIMUM:
        print(Request(sheet_of(report), top=5).render("text"))
    print(f"{fmean(shares):.0f}% of {len(shares)} effects is proved; the minimum is {MINIMUM}%.")
    return int(has_failed)


if __name__ == "__main__":
    # A Gaze in this checkout would bring the unedited sources into its own workers.
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "src/gaze", Path(folder, "gaze"))
        sys.path.insert(0, folder)
        sys.exit(main(sys.argv[1] if sys.argv[1:] else default_ref()))
