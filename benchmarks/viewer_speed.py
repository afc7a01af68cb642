"""How long `gaze view` takes to open and to filter, in a real terminal, on 10,000 functions.

The reports are those of a real project, repeated under other folder names.
"""

import fcntl
import json
import math
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import ENVIRONMENT, GAZE, copy_of, measure, print_row, project

FUNCTIONS = 10_000
ROWS, COLUMNS = 50, 160
QUERY = "e copy7/"
"""The first key keeps nearly every row, which is the slowest case."""


def enlarged(report: dict, key: str) -> dict:
    name = "name" if key == "functions" else "function"
    each = len({(item["file"], item[name]) for item in report[key]})
    items = [
        {**item, "file": f"copy{copy}/{item['file']}"}
        for copy in range(math.ceil(FUNCTIONS / each))
        for item in report[key]
    ]
    return {**report, key: items}


def seconds_until(screen: int, wanted: str, start: float) -> float:
    drawn = b""
    while wanted.encode() not in drawn:
        if not select.select([screen], [], [], 60)[0]:
            sys.exit(f"the viewer never drew {wanted!r}")
        drawn += os.read(screen, 1 << 16)
    return time.perf_counter() - start


def browse(file: Path) -> tuple[float, float]:
    """The seconds to the first full screen, and the most that one key of the filter took."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = {**ENVIRONMENT, "TERM": "xterm-256color", "CI": ""}
    start = time.perf_counter()
    with subprocess.Popen([*GAZE, "view", file], cwd=file.parent, env=env, **streams) as viewer:
        try:
            opening = seconds_until(screen, "q quit", start)
            os.write(screen, b"/")
            seconds_until(screen, "esc clear", start)
            keys = []
            for typed, key in enumerate(QUERY, start=1):
                time.sleep(0.2)
                termios.tcflush(screen, termios.TCIFLUSH)
                start = time.perf_counter()
                os.write(screen, key.encode())
                keys.append(seconds_until(screen, f"/{QUERY[:typed]}", start))
        finally:
            viewer.kill()
            os.close(screen)
            os.close(terminal)
    return opening, max(keys)


def main(saved: list[str]) -> None:
    """`saved` are the JSON reports of a check and a mutate to use, in place of running them."""
    if saved:
        texts = [Path(file).read_text() for file in saved]
    else:
        subject = project("tinydb")
        with copy_of(subject.root) as root:
            flags = ["--format=json", "--python", subject.python]
            texts = [measure([*GAZE, verb, *flags], root).output for verb in ("check", "mutate")]
    print_row("Report", "Count", "MB", "Open, s", "Slowest key, ms")
    for report in map(json.loads, texts):
        key = "functions" if "functions" in report else "mutants"
        large = enlarged(report, key)
        with TemporaryDirectory() as scratch:
            file = Path(scratch, "report.json")
            size = file.write_text(json.dumps(large))
            opening, slowest = sorted(browse(file) for _ in range(3))[1]
        print_row(key, len(large[key]), size / 1e6, opening, slowest * 1000)


if __name__ == "__main__":
    main(sys.argv[1:])
