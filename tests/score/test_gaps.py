from findings import (
    CHECKED,
    CRASH_ONLY,
    NOT_RUN,
    SHALLOW,
    UNCHECKED,
    UNKNOWN,
    effect,
    function,
    report,
)

from gaze.model.taxonomy import Label
from gaze.score.gaps import ranked_gaps


def test_functions_come_by_what_a_maintainer_would_fix_first():
    in_order = [
        ("risky", effect(SHALLOW), 5, 7),
        ("risky_and_untested", effect(NOT_RUN), 9, 0),
        ("complex_but_nearly_checked", effect(*[CHECKED] * 4, UNCHECKED), 20, 7),
        ("branching", effect(CRASH_ONLY), 3, 7),
        ("simple", effect(UNCHECKED), 1, 7),
        ("untested", effect(NOT_RUN), 3, 0),
        ("undecided", effect(UNKNOWN), 30, 7),
    ]
    functions = [function(e, name=name, complexity=c, lines=(n, 9)) for name, e, c, n in in_order]
    sound = function(effect(CHECKED), effect(UNCHECKED, label=Label.INCIDENTAL), name="sound")
    gaps = ranked_gaps(report(sound, *functions))
    assert [gap.function.name for gap in gaps] == [each[0] for each in in_order]


def test_the_gaps_of_a_function_stand_together_and_start_with_what_runs():
    mixed = function(
        effect(UNKNOWN, target="undecided"),
        effect(NOT_RUN, target="unreached"),
        effect(NOT_RUN, {"count": CHECKED, "sum": SHALLOW}, target="run"),
    )
    gaps = ranked_gaps(report(mixed, function(effect(UNCHECKED), name="other", complexity=1)))
    assert [gap.effect.target for gap in gaps] == ["run", "unreached", "undecided", "self.items"]
    assert [(site.line, part.name) for site, part in gaps[0].misses] == [(14, "sum"), (13, "run")]
