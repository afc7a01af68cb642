from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze.model.settings import Scoring
from gaze.model.taxonomy import Quadrant, Strategy
from gaze.score.figures import Share, rounded, rounded_percent
from gaze.score.risk import crap, fix_strategy, quadrant

seeded = settings(derandomize=True, database=None, deadline=None)
shares = st.integers(1, 500).flatmap(lambda n: st.builds(Share, st.integers(0, n), st.just(n)))


@pytest.mark.parametrize(
    ("complexity", "share", "expected"),
    [(4, (7, 10), 4.432), (4, (2, 5), 7.456), (5, (0, 3), 30), (5, (3, 3), 5), (3, (0, 0), 3)],
)
def test_crap_follows_the_formula(complexity, share, expected):
    assert crap(complexity, Share(*share)) == expected


@seeded
@given(st.integers(1, 400), shares)
def test_crap_is_the_nearest_float_to_the_exact_score(complexity, share):
    exact = complexity**2 * (1 - Fraction(*share)) ** 3 + complexity
    assert crap(complexity, share) == float(exact)


@seeded
@given(st.floats(0, 100), st.floats(-0.2, 0.2), st.sampled_from([1, 2]))
def test_rounding_stays_close_and_on_the_same_side_of_a_limit(value, offset, digits):
    limit = value + offset
    for shown in (
        rounded(value, limit, digits=digits),
        rounded_percent(value, limit, digits=digits),
    ):
        assert (shown >= limit) == (value >= limit)
        assert abs(shown - value) <= 1.0001 * 10**-digits


@pytest.mark.parametrize(
    ("value", "shown"), [(0, 0), (0.0001, 0.01), (200 / 3, 66.67), (99.9999, 99.99), (100, 100)]
)
def test_only_nothing_is_0_percent_and_only_everything_100(value, shown):
    assert rounded_percent(value) == shown


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ((14.99, 14.99), Quadrant.SAFE),
        ((15, 14.99), Quadrant.COMPLEX_BUT_TESTED),
        ((14.99, 15), Quadrant.SIMPLE_BUT_UNDERSPECIFIED),
        ((15, 15), Quadrant.DANGEROUS),
        ((None, 20), None),
        ((20, None), None),
    ],
)
def test_a_score_at_its_threshold_is_high(scores, expected):
    assert quadrant(*scores, Scoring(), tested=True) is expected


@pytest.mark.parametrize(
    ("complexity", "scores", "tested", "expected"),
    [
        (4, (14, 14), True, None),
        (4, (None, None), False, None),
        (15, (240, 240), False, Strategy.DECOMPOSE_AND_TEST),
        (15, (15, 15), True, Strategy.DECOMPOSE),
        (4, (4, 20), True, Strategy.ADD_ASSERTIONS),
        (4, (None, 20), True, Strategy.ADD_ASSERTIONS),
        (4, (None, 20), False, Strategy.ADD_TESTS),
        (6, (20, 6), True, Strategy.ADD_TESTS),
        (6, (20, None), True, Strategy.ADD_TESTS),
        (6, (20, 42), True, Strategy.ADD_TESTS),
    ],
)
def test_strategy(complexity, scores, tested, expected):
    assert fix_strategy(complexity, *scores, Scoring(), tested=tested) is expected


def test_assertions_are_not_advised_where_they_cannot_help():
    scoring = Scoring(crap_threshold=30, gaze_crap_threshold=10)
    assert fix_strategy(12, 12, 12, scoring, tested=True) is Strategy.DECOMPOSE
