"""From what the tests appear to check to the verdict of each part."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from heapq import nsmallest
from itertools import product
from typing import NamedTuple

from gaze.model.code import Function, Part, Site
from gaze.model.finding import PartFinding, SiteFinding
from gaze.model.inference import Assertion, Credit, FunctionRef, Inference, TestCase
from gaze.model.taxonomy import Evidence, Verdict
from gaze.score.contract import reference
from gaze.score.over_specification import Observation, is_incidental

_TESTS_TO_EXTEND = 3


def place_of(assertion: Assertion) -> str:
    return f"{assertion.file}:{assertion.line}"


class _Check(NamedTuple):
    """The least is the surest."""

    is_shallow: bool
    doubt: int
    test: str
    assertion: str


def _surest_checks(
    tests: Sequence[TestCase],
) -> dict[tuple[FunctionRef, int, int, str | None], _Check]:
    """By function, effect, line and part, where None stands for every part."""
    checks = [((t.id, place_of(each)), each.credits) for t in tests for each in t.assertions]
    # One assertion can have a thousand credits, but few credits are distinct.
    first: dict[Credit, tuple[str, str]] = {}
    for check, credits in sorted(checks, key=lambda each: each[0], reverse=True):
        first.update(dict.fromkeys(credits, check))
    surest: dict[tuple[FunctionRef, int, int, str | None], _Check] = {}
    for credit, check in first.items():
        found = _Check(credit.is_shallow, -credit.confidence, *check)
        for line, part in product(credit.lines, [None] if credit.parts is None else credit.parts):
            key = credit.function, credit.effect, line, part
            surest[key] = min(found, surest.get(key, found))
    return surest


class InferredVerdicts:
    """An inference, by function and site. A skipped test reaches and checks nothing."""

    def __init__(self, inference: Inference) -> None:
        self._tests = [test for test in inference.tests if not test.skipped]
        self._reaching: defaultdict[FunctionRef, list[TestCase]] = defaultdict(list)
        self._aiming: defaultdict[FunctionRef, list[tuple[int, str]]] = defaultdict(list)
        self._surest = _surest_checks(self._tests)
        for test in sorted(self._tests, key=lambda test: (len(test.reaches), test.id)):
            for rank, target in enumerate(test.targets):
                self._aiming[target].append((rank, test.id))
            for function in test.reaches:
                if len(reaching := self._reaching[function]) < _TESTS_TO_EXTEND:
                    reaching.append(test)

    def credited(
        self, function: Function, effect: int, site: Site, part: Part
    ) -> PartFinding | None:
        """The finding of a part that an assertion is credited with."""
        keys = ((reference(function), effect, site.line, name) for name in (None, part.name))
        check = min(filter(None, map(self._surest.get, keys)), default=None)
        if check is None:
            return None
        return PartFinding(
            Verdict.SHALLOW if check.is_shallow else Verdict.CHECKED,
            Evidence.INFERRED,
            checked_by=(check.test,),
            assertion=check.assertion,
            reached_by=(check.test,) if check.is_shallow else (),
        )

    def findings(self, function: Function) -> list[list[SiteFinding]]:
        """By effect, site and part."""
        tests = self._tests_to_extend(reference(function))
        verdict = Verdict.UNCHECKED if tests else Verdict.NOT_RUN
        missed = PartFinding(verdict, Evidence.INFERRED, reached_by=tests)
        return [
            [
                [self.credited(function, position, site, part) or missed for part in site.parts]
                for site in effect.sites
            ]
            for position, effect in enumerate(function.effects)
        ]

    def observations(
        self, functions: Sequence[Function], measured: Collection[FunctionRef]
    ) -> Iterator[Observation]:
        """Of an assertion that checks a promise, only enough to clear it and to count it."""
        known = {reference(function): function for function in functions}

        def is_promise(credit: Credit) -> bool:
            function = known.get(credit.function)
            return function is not None and not is_incidental(function.effects[credit.effect])

        for test in self._tests:
            for assertion in test.assertions:
                place, credits = place_of(assertion), assertion.credits
                if promise := next(filter(is_promise, credits), None):
                    counted = (each for each in credits if each.function in measured)
                    credits = promise, next(counted, promise)
                for credit in credits:
                    if function := known.get(credit.function):
                        effect = function.effects[credit.effect]
                        yield Observation(place, test.id, function, effect, Evidence.INFERRED)

    def _tests_to_extend(self, function: FunctionRef) -> tuple[str, ...]:
        """Those that call it themselves, then those that run the least else."""
        direct = [test for _, test in nsmallest(_TESTS_TO_EXTEND, self._aiming.get(function, ()))]
        others = [test.id for test in self._reaching.get(function, ())]
        return tuple(dict.fromkeys(direct + others))[:_TESTS_TO_EXTEND]
