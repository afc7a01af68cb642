"""How long the HTML page takes to write, to open and to filter, on 10,000 functions.

    python benchmarks/page_speed.py [PROJECT REPORT.json...]

The reports and the source are those of a real project, repeated under other folder names. Given a
project and its saved reports, it uses those and runs no tests. Needs `chromium` on the PATH.
"""

import json
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import GAZE, copy_of, measure, print_row, project
from playwright.sync_api import Browser, sync_playwright
from viewer_speed import QUERY, enlarged

PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def write_page(report: dict, key: str, root: Path, scratch: Path) -> tuple[Path, float]:
    for file in {item["file"] for item in report[key]}:
        (scratch / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / file.partition("/")[2], scratch / file)
    (scratch / "pyproject.toml").touch()
    (scratch / "report.json").write_text(json.dumps(report))
    written = measure([*GAZE, "view", "report.json", "--format=html"], scratch)
    if 'id="stale"' in written.output:
        sys.exit(f"{root} does not hold the source of this report")
    (scratch / "report.html").write_text(written.output)
    return scratch / "report.html", written.seconds


def browse(browser: Browser, file: Path, table: str) -> tuple[float, float, float]:
    """The seconds to the overview, then to the table, and for the slowest key of the filter."""
    with browser.new_page(offline=True) as page:

        def seconds_to(action, *arguments) -> float:
            start = time.perf_counter()
            action(*arguments)
            page.evaluate(PAINTED)
            return time.perf_counter() - start

        def show_table() -> None:
            page.evaluate("(name) => { location.hash = name; }", table)
            page.wait_for_function("() => document.querySelector('tbody tr')")

        opening = seconds_to(page.goto, file.as_uri())
        listing = seconds_to(show_table)
        page.keyboard.press("/")
        keys = [seconds_to(page.keyboard.type, key) for key in QUERY]
        if "copy7/" not in page.locator("tbody tr").first.inner_text():
            sys.exit("the filter did not apply")
        return opening, listing, max(keys)


def print_timings(root: Path, texts: list[str]) -> None:
    print_row("Report", "Count", "MB", "Write, s", "Open, s", "Table, ms", "Slowest key, ms")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for report in map(json.loads, texts):
            key = "functions" if "functions" in report else "mutants"
            large = enlarged(report, key)
            with TemporaryDirectory() as scratch:
                file, writing = write_page(large, key, root, Path(scratch))
                runs = [browse(browser, file, key) for _ in range(3)]
                opening, listing, slowest = map(median, zip(*runs, strict=True))
                size = file.stat().st_size / 1e6
            print_row(key, len(large[key]), size, writing, opening, listing * 1000, slowest * 1000)


def main(arguments: list[str]) -> None:
    if arguments:
        root, *saved = map(Path, arguments)
        print_timings(root, [file.read_text() for file in saved])
        return
    subject = project("tinydb")
    with copy_of(subject.root) as root:
        flags = ["--format=json", "--python", subject.python]
        texts = [measure([*GAZE, verb, *flags], root).output for verb in ("check", "mutate")]
    print_timings(subject.root, texts)


if __name__ == "__main__":
    main(sys.argv[1:])
