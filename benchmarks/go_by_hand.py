"""Compares Gaze's verdicts on Go mutants with the same edits made by hand in a clean copy.

The sample takes from each status in turn.
Usage: python benchmarks/go_by_hand.py MODULE_FOLDER REPORT_OF_GAZE_MUTATE.json [COUNT]
"""

import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import chain, zip_longest
from pathlib import Path

from common import copy_of

GO_TEST = ["go", "test", "-count=1", "-vet=off", "-failfast", "-timeout=60s", "./..."]
# A mutant that no test reaches survives by hand; one may fail one test and hang another.
ALLOWED = [{"not_covered", "survived"}, {"killed", "timeout"}]


def by_hand(root: Path, diff: str) -> str:
    subprocess.run(["patch", "-sp1"], input=diff, cwd=root, text=True, check=True)
    limited = ["prlimit", f"--data={4 << 30}", *GO_TEST]
    done = subprocess.run(limited, cwd=root, capture_output=True, check=False)
    subprocess.run(["patch", "-sRp1"], input=diff, cwd=root, text=True, check=True)
    if b"[build failed]" in done.stdout:
        return "error"
    is_hung = b"test timed out" in done.stdout or b"out of memory" in done.stdout
    return "timeout" if is_hung else "killed" if done.returncode else "survived"


by_status = defaultdict(list)
mutants = json.loads(Path(sys.argv[2]).read_text())["mutants"]
for mutant in random.Random(0).sample(mutants, len(mutants)):
    by_status[mutant["status"]].append(mutant)
sample = [each for each in chain(*zip_longest(*by_status.values())) if each]
sample, wrong = sample[: int(sys.argv[3]) if sys.argv[3:] else 50], 0
with copy_of(Path(sys.argv[1]).resolve()) as module:
    for mutant in sample:
        theirs, ours = by_hand(module, mutant["diff"]), mutant["status"]
        # On a busy machine a test with a time limit of its own can fail by chance.
        if theirs == "killed" and ours in ("survived", "not_covered"):
            theirs = by_hand(module, mutant["diff"])
        if theirs != ours and {theirs, ours} not in ALLOWED:
            wrong += 1
            place = f"{mutant['file']}:{mutant['line']}"
            print(f"WRONG: {mutant['id']} {place} is {ours}, by hand {theirs}", flush=True)
print(f"{wrong} wrong of {len(sample)}: {dict(Counter(each['status'] for each in sample))}")
sys.exit(bool(wrong))
