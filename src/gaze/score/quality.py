"""Pairs tests with the functions that they aim at."""

from collections import defaultdict
from collections.abc import Sequence

from gaze.model.code import Function
from gaze.model.inference import FunctionRef, Inference
from gaze.model.quality import Quality, Subject, TestQuality
from gaze.model.report import CheckReport
from gaze.model.taxonomy import Verdict
from gaze.score.contract import reference


def assess(report: CheckReport, functions: Sequence[Function], inference: Inference) -> Quality:
    """The verdicts are those of `report`, whether inferred or proved."""
    tests = sorted(inference.tests, key=lambda test: (test.file, test.line, test.id))
    running = [test for test in tests if not test.skipped]
    dropped = defaultdict(set)
    for credit in (credit for test in running for credit in test.discarded):
        dropped[credit.function].add(credit.effect)
    code = {reference(function): function for function in functions}
    subjects = {}
    for scores in report.functions:
        key = FunctionRef(scores.file, scores.name)
        unchecked = (n for n in dropped[key] if scores.effects[n].verdict is not Verdict.CHECKED)
        subjects[key] = Subject(code[key], scores, tuple(sorted(unchecked)))
    fragile = defaultdict(list)
    for assertion in report.over_specification.assertions:
        # A proof names each case of a parametrised test.
        for name in {test.partition("[")[0] for test in assertion.tests}:
            fragile[name].append(assertion)
    assessed = [
        TestQuality(
            test,
            tuple(target for target in test.targets if target in subjects),
            tuple(fragile.get(test.id.partition("[")[0], ())),
        )
        for test in running
    ]
    skipped = [test for test in tests if test.skipped]
    if report.scope.narrowed_by:
        assessed = [
            each
            for each in assessed
            if each.targets or any(function in subjects for function in each.test.reaches)
        ]
    return Quality(report, subjects, tuple(assessed), tuple(skipped))


def mapped_percent(tests: Sequence[TestQuality]) -> int | None:
    """The share of their assertions that could be traced to an effect, rounded down."""
    total = sum(len(each.test.assertions) for each in tests)
    return 100 * sum(each.mapped_count for each in tests) // total if total else None
