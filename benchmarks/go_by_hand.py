"""Compares Gaze's verdicts on Go mutants with the same edits made by hand in a clean copy.

The sample takes from each status in turn.
Usage: python benchmarks/go_by_hand.py MODULE_FOLDER REPORT_OF_GAZE_MUTATE.json [COUNT]
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import chain, zip_longest
from pathlib import Path

from common import copy_of

GO_TEST = ["go", "test", "-count=1", "-vet=off", "-timeout=90s", "./..."]
# A mutant that no test reaches survives by hand; one may fail one test and hang another.
ALLOWED = [{"not_covered", "survived"}, {"killed", "timeout"}]


def go_test(root: Path, *options: str) -> tuple[str, set[str]]:
    """The status, and the tests that failed."""
    limited = ["prlimit", f"--data={4 << 30}", *GO_TEST, *options]
    done = subprocess.run(limited, cwd=root, capture_output=True, check=False)
    output = done.stdout.decode(errors="replace")
    if "[build failed]" in output:
        return "error", set()
    is_hung = "test timed out" in output or "out of memory" in output
    failed = set(re.findall(r"^--- FAIL: (\w+)", output, re.MULTILINE))
    return "timeout" if is_hung else "killed" if done.returncode else "survived", failed


def by_hand(root: Path, diff: str, is_kill_expected: bool) -> tuple[str, set[str]]:
    subprocess.run(["patch", "-sp1"], input=diff, cwd=root, text=True, check=True)
    status, failed = go_test(root)
    # On a busy machine a test with a time limit of its own fails by chance.
    for _ in range(0 if is_kill_expected else 4):
        if status == "killed" and failed:
            status, failed = go_test(root, f"-run=^({'|'.join(failed)})$")
    subprocess.run(["patch", "-sRp1"], input=diff, cwd=root, text=True, check=True)
    return status, failed


by_status = defaultdict(list)
mutants = json.loads(Path(sys.argv[2]).read_text())["mutants"]
for mutant in random.Random(0).sample(mutants, len(mutants)):
    by_status[mutant["status"]].append(mutant)
sample = [each for each in chain(*zip_longest(*by_status.values())) if each]
sample, wrong = sample[: int(sys.argv[3]) if sys.argv[3:] else 50], 0
with copy_of(Path(sys.argv[1]).resolve()) as module:
    for mutant in sample:
        ours, place = mutant["status"], f"{mutant['id']} {mutant['file']}:{mutant['line']}"
        theirs, failed = by_hand(module, mutant["diff"], ours == "killed")
        is_right = theirs == ours or {theirs, ours} in ALLOWED
        wrong += not is_right
        print("right" if is_right else "WRONG", place, ours, theirs, *sorted(failed), flush=True)
print(f"{wrong} wrong of {len(sample)}: {dict(Counter(each['status'] for each in sample))}")
sys.exit(bool(wrong))
