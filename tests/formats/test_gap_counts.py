"""Every output lists the same gaps."""

import json
import random
import re
from xml.etree import ElementTree

import pytest
from click import unstyle
from findings import BEST_FIRST, CHECKED, NOT_RUN, effect, function, report
from formats.sample import annotations

from gaze.measure.health import Findings
from gaze.model.taxonomy import Evidence, Label
from gaze.report.health.digest import digest_of
from gaze.report.request import Request, sheet_of
from gaze.report.viewer.listing import list_sheet
from gaze.score.gaps import ranked_gaps


def random_site(chance, found):
    return {name: chance.choice(found) for name in "abc"[: chance.randint(1, 3)]}


def random_function(chance, name):
    is_tested = chance.random() < 0.7
    found = chance.choice([BEST_FIRST, [CHECKED], [CHECKED] * 9 + BEST_FIRST])
    found = found if is_tested else [NOT_RUN]
    effects = (
        effect(
            *(random_site(chance, found) for _ in range(chance.randint(1, 3))),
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
    document = json.loads(render("json"))
    effects = [effect for function in document["functions"] for effect in function["effects"]]
    tally = document["summary"]["verdict_counts"]
    counts = {
        "json": sum(e["label"] == "contractual" and e["coverage"] < 100 for e in effects),
        "summary": sum(tally.values()) - tally["checked"],
        "viewer": sum(row.is_gap for row in list_sheet(sheet_of(result)).rows),
        "report": digest_of(Findings(check=result, evidence=Evidence.PROVED)).check.gaps,
        "text": re.search(r"Gaps, riskiest first \((\d+)\)", unstyle(render("text")))[1],
        "markdown": re.search(r"Gaps, riskiest first \((\d+)\)", render("markdown"))[1],
        "html": re.search(r"Gaps <small>(\d+)<", render("html"))[1],
        "sarif": len(json.loads(render("sarif"))["runs"][0]["results"]),
        "gitlab": len(json.loads(render("gitlab"))),
        "github": sum("file" in each.properties for each in annotations(render("github"))),
        "junit": len(junit.findall(".//failure") + junit.findall(".//skipped")),
    }
    expected = len(ranked_gaps(result))
    assert {name: int(count) for name, count in counts.items()} == dict.fromkeys(counts, expected)


def test_100_percent_means_that_no_gap_is_listed_and_the_reverse():
    chance, seen = random.Random(0), set()
    for _ in range(300):
        result = report(*(random_function(chance, name) for name in "fg"))
        listed = {gap.function.name for gap in ranked_gaps(result)}
        assert listed == {
            f.name for f in result.functions if f.contract_coverage not in (None, 100)
        }
        assert bool(listed) == (result.summary.contract_coverage not in (None, 100))
        seen.add(result.summary.contract_coverage)
    assert seen > {None, 0, 100}
