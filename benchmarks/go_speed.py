"""Time per Go mutant under `gaze mutate`, against editing the file and running `go test -count=1`.

One worker each, with a warm build cache. By hand, an even sample of the mutants is timed.
Usage: python benchmarks/go_speed.py MODULE_FOLDER...
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from common import GO_TEST, copy_of, measure, print_row, profiled

SAMPLE = 20


def by_hand(root: Path, diff: str) -> float:
    started = time.perf_counter()
    subprocess.run(["patch", "-sp1"], input=diff, cwd=root, text=True, check=True)
    subprocess.run(GO_TEST, cwd=root, capture_output=True, check=False)
    seconds = time.perf_counter() - started
    subprocess.run(["patch", "-sRp1"], input=diff, cwd=root, text=True, check=True)
    return seconds


print_row(
    "Module",
    "Mutants run",
    "Gaze, s",
    "ms each",
    "By hand, ms each",
    "Ratio",
    "MB",
    "Builds, %",
    "Hangs, %",
    "Floor, %",
)
for folder in sys.argv[1:]:
    with copy_of(Path(folder).resolve()) as module:
        measure(GO_TEST, module)
        timing, spent = profiled(["mutate", "--format=json", "-j1"], module)
        shares = [100 * spent[each] / timing.seconds for each in ("builds", "hangs", "floor")]
        mutants = json.loads(timing.output)["mutants"]
        ran = [mutant for mutant in mutants if mutant["status"] not in ("not_covered", "error")]
        # By hand, a mutant that hangs would take ten minutes, so these are not in the sample.
        ending = [mutant for mutant in ran if mutant["status"] != "timeout"]
        sample = ending[:: max(1, len(ending) // SAMPLE)]
        theirs = 1000 * sum(by_hand(module, mutant["diff"]) for mutant in sample) / len(sample)
    ours = 1000 * timing.seconds / len(ran)
    cells = len(ran), timing.seconds, ours, theirs, theirs / ours, round(timing.megabytes)
    print_row(module.name, *cells, *shares)
