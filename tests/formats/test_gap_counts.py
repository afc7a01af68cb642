"""Every output lists the same gaps."""

import json
import random
import re
from xml.etree import ElementTree

import pytest
from click import unstyle
from findings import BEST_FIRST, NOT_RUN, effect, function, report
from formats.sample import annotations

from gaze.model.taxonomy import Label
from gaze.report.request import Request, sheet_of
from gaze.score.gaps import ranked_gaps


def random_function(chance, name):
    is_tested = chance.random() < 0.7
    effects = (
        effect(
            *chance.choices(BEST_FIRST if is_tested else [NOT_RUN], k=chance.randint(1, 3)),
            target=f"self.field{number}",
            label=chance.choice([*Label, Label.CONTRACTUAL]),
        )
        for number in range(chance.randint(0, 4))
    )
    return function(*effects, name=name, complexity=1, lines=(7 if is_tested else 0, 10))


@pytest.mark.parametrize("seed", range(8))
def test_every_format_counts_the_gaps_alike(seed, tmp_path):
    chance = random.Random(seed)
    result = report(*(random_function(chance, f"f{number}") for number in range(12)))
    render = Request(sheet_of(result), lambda: tmp_path).render
    junit = ElementTree.fromstring(render("junit"))
    counts = {
        "text": re.search(r"Gaps, riskiest first \((\d+)\)", unstyle(render("text")))[1],
        "markdown": re.search(r"Gaps, riskiest first \((\d+)\)", render("markdown"))[1],
        "html": re.search(r"Gaps <small>(\d+)<", render("html"))[1],
        "sarif": len(json.loads(render("sarif"))["runs"][0]["results"]),
        "github": sum("file" in each.properties for each in annotations(render("github"))),
        "junit": len(junit.findall(".//failure") + junit.findall(".//skipped")),
    }
    expected = len(ranked_gaps(result))
    assert {name: int(count) for name, count in counts.items()} == dict.fromkeys(counts, expected)
