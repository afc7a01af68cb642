"""How often inferred verdicts agree with proved ones, effect by effect.

Only `checked` counts as checked; effects that the proof did not decide are left out.
Usage: python benchmarks/agreement.py PROVED.json STATIC.json [PROVED.json STATIC.json ...]
"""

import json
import sys
from collections import Counter
from pathlib import Path


def effects(path: str) -> dict[str, dict[str, str]]:
    functions = json.loads(Path(path).read_text())["functions"]
    return {effect["id"]: effect for function in functions for effect in function["effects"]}


tally: Counter[tuple[bool, bool]] = Counter()
for proved_file, static_file in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    inferred = effects(static_file)
    for name, effect in effects(proved_file).items():
        if effect["evidence"] == "proved" and effect["verdict"] != "unknown":
            is_checked = effect["verdict"] == "checked"
            tally[is_checked, is_checked == (inferred[name]["verdict"] == "checked")] += 1

for title, kinds in (("all", (True, False)), ("checked", (True,)), ("not checked", (False,))):
    right = sum(tally[kind, True] for kind in kinds)
    total = right + sum(tally[kind, False] for kind in kinds)
    print(f"{title}: {right} of {total} agree, {100 * right / total:.1f}%")
