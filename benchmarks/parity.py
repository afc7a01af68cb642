"""Compares the fast runner's verdicts, with one worker and with two, to the plain runner's.

Usage: python benchmarks/parity.py PATH [OPTION...]    (the options go to `gaze mutate`)
"""

import json
import sys
from pathlib import Path

from common import GAZE, measure

# A mutant that no test reaches survives by hand; one may fail one test and hang another.
ALLOWED = [{"not_covered", "survived"}, {"killed", "timeout"}]


def statuses(*options: str) -> dict[str, str]:
    command = [*GAZE, "mutate", "--format=json", "--no-cache", *options, *sys.argv[2:]]
    timing = measure(command, Path(sys.argv[1]))
    mutants = json.loads(timing.output)["mutants"]
    print(f"{' '.join(options)}: {len(mutants)} mutants in {timing.seconds:.1f} s", flush=True)
    return {f"{each['id']} {each['file']}:{each['line']}": each["status"] for each in mutants}


two, one, plain = statuses("-j2"), statuses("-j1"), statuses("--runner=plain")
differing = [mutant for mutant in plain if not plain[mutant] == two[mutant] == one[mutant]]
wrong = [m for m in differing if one[m] != two[m] or {plain[m], two[m]} not in ALLOWED]
for mutant in differing:
    verdict = "WRONG" if mutant in wrong else "allowed"
    print(f"{verdict}: {mutant} plain {plain[mutant]}, -j1 {one[mutant]}, -j2 {two[mutant]}")
print(f"{len(wrong)} wrong, {len(differing) - len(wrong)} allowed, of {len(plain)}")
sys.exit(bool(wrong))
