"""Whether Gaze's verdicts are those of making each edit by hand and running the project's tests.

Usage, in the project's folder with its environment active:
    gaze mutate --write json=REPORT.json
    python benchmarks/by_hand.py REPORT.json -- python -m pytest -x -q

The command runs broken code unconfined, in a copy. Give it only disposable servers.
"""

import argparse
import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from common import ENVIRONMENT

# A test that depends on timing may fail by chance, so an unexpected failure is tried again.
TRIES = 3
# A hang may come before or after a failure, depending on the order of the tests.
AGREEING = {
    "killed": {"failed", "hung"},
    "timeout": {"failed", "hung"},
    "survived": {"passed"},
    "not_covered": {"passed"},
    "error": set(),
}


def spread(mutants: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """As many of each verdict as there are, in turn."""
    by_status = defaultdict(list)
    for mutant in random.Random(0).sample(mutants, len(mutants)):
        by_status[mutant["status"]].append(mutant)
    return list(filter(None, chain(*zip_longest(*by_status.values()))))[:count]


def outcome(command: list[str], copy: Path, limit: float | None) -> str:
    # Ahead of an editable install, which names the checkout.
    variables = ENVIRONMENT | {"PYTHONPATH": os.pathsep.join([str(copy / "src"), str(copy)])}
    with (copy.parent / "output").open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=copy,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        return "failed" if process.wait(limit) else "passed"
    except subprocess.TimeoutExpired:
        return "hung"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("report", type=Path)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    mutants = spread(json.loads(options.report.read_text())["mutants"], options.count)
    tally: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        copy, clean, output = (Path(scratch, name) for name in ("copy", "clean", "output"))
        ignored = shutil.ignore_patterns(".gaze", ".venv", "__pycache__")
        shutil.copytree(".", copy, symlinks=True, ignore=ignored)
        started = time.monotonic()
        if not any(outcome(options.command, copy, None) == "passed" for _ in range(TRIES)):
            sys.exit(f"The tests fail with no edit:\n{output.read_text()}")
        limit = 5 + 2 * (time.monotonic() - started)
        copy.rename(clean)
        for mutant in mutants:
            status, place = mutant["status"], f"{mutant['file']}:{mutant['line']}"
            for _ in range(TRIES):
                shutil.copytree(clean, copy, symlinks=True)
                diff = mutant["diff"].encode()
                subprocess.run(["patch", "-sp1"], input=diff, cwd=copy, check=True)
                by_hand = outcome(options.command, copy, limit)
                shutil.rmtree(copy)
                verdict = "agrees" if by_hand in AGREEING[status] else "DIFFERS"
                print(verdict, mutant["id"], place, status, by_hand, flush=True)
                if verdict == "agrees" or by_hand == "passed":
                    break
                print(*output.read_text().splitlines()[-3:], sep="\n", file=sys.stderr)
            tally[status, by_hand] += 1
    for (status, by_hand), count in sorted(tally.items()):
        print(f"{count:4} {status}, and by hand {by_hand}")
    agreed = sum(count for (status, by_hand), count in tally.items() if by_hand in AGREEING[status])
    print(f"{agreed} of {len(mutants)} agree")
    return int(agreed < len(mutants))


if __name__ == "__main__":
    sys.exit(main())
