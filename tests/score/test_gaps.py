from findings import CHECKED, CRASH_ONLY, NOT_RUN, UNCHECKED, UNKNOWN, effect, function, report

from gaze.model.taxonomy import Label
from gaze.score.gaps import ranked_gaps


def test_missed_effects_come_by_risk_then_missed_sites_then_the_unknown():
    gaps = ranked_gaps(
        report(
            function(effect(UNKNOWN), name="undecided", complexity=30),
            function(effect(CHECKED, UNCHECKED), name="partly", complexity=20),
            function(effect(UNCHECKED), name="simple", complexity=1),
            function(effect(CRASH_ONLY), name="tangled", complexity=3),
            function(effect(CHECKED), effect(UNCHECKED, label=Label.INCIDENTAL), name="sound"),
        )
    )
    assert [gap.function.name for gap in gaps] == ["tangled", "simple", "partly", "undecided"]
    assert [site.line for site in gaps[2].sites] == [14]


def test_a_function_that_no_test_runs_is_one_gap():
    untested = function(effect(NOT_RUN), effect(NOT_RUN, target="self.total"), lines=(0, 4))
    (gap,) = ranked_gaps(report(untested))
    assert [found.target for found in (gap.effect, *gap.others)] == ["self.items", "self.total"]
