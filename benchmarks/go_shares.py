"""Runs Gaze, and adds up the seconds that it waits for `go` and for test runs that hang.

Usage: python benchmarks/go_shares.py FILE_FOR_JSON GAZE_ARGUMENT...
"""

import json
import sys
import time
from pathlib import Path

from gaze.cli.main import main
from gaze.languages.go.running.launcher import Launcher
from gaze.languages.go.running.toolchain import Builder

seconds = {"builds": 0.0, "hangs": 0.0}
build, launch = Builder.run, Launcher._run


def timed_build(*arguments):
    started = time.perf_counter()
    try:
        return build(*arguments)
    finally:
        seconds["builds"] += time.perf_counter() - started


def timed_launch(*arguments):
    run = launch(*arguments)
    seconds["hangs"] += run.seconds if run.transcript.hung else 0
    return run


Builder.run, Launcher._run = timed_build, timed_launch
destination = Path(sys.argv.pop(1))
try:
    main()
finally:
    destination.write_text(json.dumps(seconds))
