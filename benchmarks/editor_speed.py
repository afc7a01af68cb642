"""How long an editor waits for `gaze lsp`: for the first gaps, and for a fixed one to go.

Usage: python benchmarks/editor_speed.py [PROJECT]...
"""

import json
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from common import ENVIRONMENT, GAZE, copy_of, measure, median, print_row, project

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from lsp.editor import Editor

GAPS = 5


def file_with_most_gaps(report: dict) -> str:
    gaps = Counter(
        function["file"]
        for function in report["functions"]
        for effect in function["effects"]
        if effect["label"] == "contractual" and effect["verdict"] not in ("checked", "not_run")
    )
    return gaps.most_common(1)[0][0]


def first_diagnostics(root: Path, environment: dict[str, str], file: str) -> float:
    """From before the server starts."""
    start = time.perf_counter()
    with Editor(root, environment) as editor:
        editor.open(file)
        assert editor.diagnostics(file)
        return time.perf_counter() - start


def saves(editor: Editor, file: str) -> Iterator[tuple[float, float]]:
    """For each gap that gets a fix, the time from saving until it goes and until the run ends."""
    sites = {each["data"]["site"]: each for each in editor.diagnostics(file)}
    for site, gap in sites.items():
        if gap["code"] == "not-run" or not (count := marks_on(editor, file, site)):
            continue
        actions = editor.actions(file, gap["range"]["start"])
        editor.run(next(each for each in actions if site in each["command"]["arguments"]))
        if "save to keep it" not in editor.until_said():
            continue
        start = time.perf_counter()
        for each, text in editor.texts.items():
            if text.encode() != (editor.root / each).read_bytes():
                editor.save(each)
        editor.until(lambda _, site=site, count=count: marks_on(editor, file, site) < count)
        gone = time.perf_counter() - start
        editor.until_progress("end")
        yield gone, time.perf_counter() - start


def marks_on(editor: Editor, file: str, site: str) -> int:
    return sum(each["data"]["site"] == site for each in editor.diagnostics(file))


def waits(root: Path, python: Path) -> list[float]:
    unit = median([python, "-m", "pytest", "-q"], root).seconds
    variables = {
        "VIRTUAL_ENV": str(python.parents[1]),
        "XDG_STATE_HOME": str(root.parent / "state"),
    }
    report = json.loads(measure([*GAZE, "check", "--format=json"], root, variables).output)
    file, environment = file_with_most_gaps(report), ENVIRONMENT | variables
    first = statistics.median(first_diagnostics(root, environment, file) for _ in range(3))
    with Editor(root, environment) as editor:
        editor.open(file)
        editor.request("workspace/executeCommand", command="gaze.allowTests")
        editor.until_progress("end")
        timed = [each for _, each in zip(range(GAPS), saves(editor, file), strict=False)]
    gone, ended = (statistics.median(each) for each in zip(*timed, strict=True))
    return [unit, first, first / unit, gone, gone / unit, ended / unit]


print_row("Project", "Tests, s", "First gaps, s", "in runs", "Gap gone, s", "in runs", "Run ended")
for name in sys.argv[1:] or ["tinydb"]:
    subject = project(name)
    with copy_of(subject.root) as copy:
        print_row(name, *(f"{each:.2f}" for each in waits(copy, subject.python)))
