from findings import UNCHECKED, effect, function

from gaze.model import inference
from gaze.model.inference import Assertion, Credit, Inference
from gaze.model.taxonomy import Label
from gaze.score.contract import reference
from gaze.score.inferred import InferredVerdicts
from gaze.score.over_specification import over_specification

ADD = function(
    effect(UNCHECKED, UNCHECKED, line=13),
    effect(UNCHECKED, target="self.hits", label=Label.INCIDENTAL, line=20),
    effect(UNCHECKED, target="self.seen", label=Label.AMBIGUOUS, line=21),
).function
KEY = reference(ADD)
PROMISE, DETAIL, UNCLEAR = (Credit(KEY, n, (line,), 70) for n, line in enumerate([13, 20, 21]))


def case(name, *credits, skipped=False, direct=True):
    """Its one assertion is on the same line as every other test's, as a helper's is."""
    assertion = Assertion("test_shop.py", 9, 0, "equality", 1, (), credits)
    targets = (KEY,) if direct else ()
    return inference.TestCase(
        name, name, "test_shop.py", 1, skipped, targets, frozenset({KEY}), (assertion,)
    )


def inferred(*tests):
    return InferredVerdicts(Inference(list(tests), []))


def fragile_count(*tests):
    return over_specification(inferred(*tests).observations([ADD], {KEY}), {KEY}).count


def test_only_the_credited_site_is_checked_and_by_the_surest_test():
    surer = Credit(KEY, 0, (13,), 90)
    (first,), (second,) = inferred(case("a", PROMISE), case("b", surer)).findings(ADD)[0]
    assert (first.verdict, first.checked_by, second.verdict) == ("checked", ("b",), "unchecked")


def test_a_skipped_test_neither_checks_nor_reaches():
    assert inferred(case("a", PROMISE, skipped=True)).findings(ADD)[0][0][0].verdict == "not_run"


def test_a_test_that_calls_the_function_itself_is_the_one_to_extend():
    (part,) = inferred(case("a", direct=False), case("b")).findings(ADD)[0][0]
    assert part.reached_by == ("b", "a")


def test_an_assertion_is_fragile_only_if_all_it_checks_in_any_test_is_incidental():
    assert fragile_count(case("a", DETAIL), case("b", DETAIL)) == 1
    assert fragile_count(case("a", DETAIL), case("b", PROMISE)) == 0
    assert fragile_count(case("a", DETAIL, UNCLEAR)) == 0
