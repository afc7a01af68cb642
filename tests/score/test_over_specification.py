from findings import CHECKED, effect, function

from gaze.model.over_specification import NOT_MEASURED
from gaze.model.taxonomy import Evidence, Label
from gaze.score.contract import reference
from gaze.score.over_specification import Observation, over_specification, pooled

DETAIL = effect(CHECKED, target="self.hits", label=Label.INCIDENTAL)
PROMISE = effect(CHECKED)


def measured(*seen, effects=(DETAIL, PROMISE)):
    """Each of `seen` is the line of an assertion, and an effect that it checks."""
    code = function(*effects).function
    observations = [
        Observation(f"test_a.py:{line}", "test_it", code, checked, Evidence.PROVED)
        for line, (checked, _) in seen
    ]
    return over_specification(observations, {reference(code)})


def test_an_assertion_that_also_checks_a_promise_is_not_fragile():
    found = measured((10, DETAIL), (9, DETAIL), (11, DETAIL), (11, PROMISE), (12, PROMISE))
    assert [each.assertion for each in found.assertions] == ["test_a.py:9", "test_a.py:10"]
    assert (found.count, found.mapped_assertions, found.ratio) == (2, 4, 0.5)


def test_the_suggestion_names_a_promise_if_there_is_one():
    assert measured((9, DETAIL)).assertions[0].suggestion == (
        "check that Cart.add changes self.items: assert on self.items after the call"
    )
    (alone,) = measured((9, DETAIL), effects=[DETAIL]).assertions
    assert alone.suggestion.startswith("assert on what the callers of Cart.add promise")


def test_shards_count_an_assertion_once_and_languages_add_up():
    one, other = measured((9, DETAIL), (12, PROMISE)), measured((20, DETAIL))
    shards, languages = (
        pooled([one, one], overlapping=True),
        pooled([one, other], overlapping=False),
    )
    assert (shards.count, shards.mapped_assertions) == (1, 2)
    assert (languages.count, languages.mapped_assertions) == (2, 3)
    assert pooled([one, NOT_MEASURED], overlapping=True) == NOT_MEASURED
