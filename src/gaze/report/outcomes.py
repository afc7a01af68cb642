"""All that any output says of a verdict, a mutant's status, a quadrant, a change or a gate."""

from typing import Literal, NamedTuple

from gaze.model.comparison import Change
from gaze.model.report import GateStatus
from gaze.model.taxonomy import Quadrant, Status, Verdict

Tone = Literal["good", "bad", "warn", "cold", "info", "plain"]
_COLOURS = {
    "good": "green",
    "bad": "red",
    "warn": "yellow",
    "cold": "magenta",
    "info": "cyan",
}


class Rule(NamedTuple):
    """Makes an outcome a finding of the CI formats."""

    id: str
    level: Literal["error", "warning", "note"]
    title: str
    remedy: str


class Outcome(NamedTuple):
    key: str
    symbol: str
    """So that nothing rests on colour alone."""
    name: str
    tone: Tone = "plain"
    meaning: str = ""
    rule: Rule | None = None
    todo_label: str = "lacks"
    """What the text report writes before a gap's hint."""

    @property
    def colour(self) -> str | None:
        return _COLOURS.get(self.tone)


_ADD_ASSERTION = "Add an assertion on the effect to a test that reaches it."
_ACCEPT = "Test or simplify the function, or accept it with --update-baseline."
_REGRESSION = Rule("regression", "error", "Riskier than the baseline allows", _ACCEPT)

NOT_MEASURED = Outcome("not_measured", "·", "not measured", meaning="it was not measured")
NO_EFFECTS = Outcome("no_effects", "·", "no effects")
NO_QUADRANT = Outcome("no_quadrant", "·", "no quadrant", meaning="it lacks one of the two scores")
UNTESTED = Outcome("untested", "○", "untested", "cold", "its scores are low, but no test runs it")
HIGH_RISK = Outcome(
    "high_risk", "▲", "high risk", "warn", "",
    Rule("high-risk", "note", "CRAP or GazeCRAP is high",
         "Test the function better, or split it up."),
)  # fmt: skip
OVER_SPECIFIED = Outcome(
    "over_specified", "!", "over-specified", "warn", "",
    Rule("over-specified", "note", "An assertion checks only incidental effects",
         "Assert on what the function promises instead."),
)  # fmt: skip

# Worst first within each family, which is how a list of them sorts.
_ALL = (
    Outcome(
        Verdict.UNCHECKED, "✗", "unchecked", "bad",
        "it runs, but no test notices when it is broken",
        Rule("unchecked", "warning", "No test checks this effect", _ADD_ASSERTION),
    ),
    Outcome(
        Verdict.CRASH_ONLY, "!", "crash only", "warn",
        "breaking it crashes a test, but fails no assertion",
        Rule("crash-only", "warning", "Only a crash reveals this effect", _ADD_ASSERTION),
    ),
    Outcome(
        Verdict.SHALLOW, "~", "shallow", "warn",
        "no assertion tells a wrong value from the right one",
        Rule("shallow", "warning", "No test would notice a wrong value", "Assert the exact value."),
    ),
    Outcome(
        Verdict.PARTIAL, "◐", "partial", "warn", "only some of its parts are checked",
        Rule("partial", "warning", "Only part of this effect is checked", _ADD_ASSERTION),
    ),
    Outcome(
        Verdict.NOT_RUN, "○", "not run", "cold", "no test reaches it",
        Rule("not-run", "warning", "No test reaches this effect",
             "Write a test that asserts on it."),
        todo_label="new test",
    ),
    Outcome(
        Verdict.UNKNOWN, "?", "unknown", "info", "could not be decided",
        Rule("unknown", "note", "This effect could not be judged",
             "See whether a test asserts on it."),
        todo_label="look for",
    ),
    NOT_MEASURED,
    Outcome(Verdict.CHECKED, "✓", "checked", "good", "an assertion fails when it is wrong"),

    Outcome(
        Status.SURVIVED, "✗", "survived", "bad", "fails no test",
        Rule("survived", "warning", "A mutant survived", "Add a test that fails with this change."),
    ),
    Outcome(
        Status.NOT_COVERED, "○", "not covered", "cold", "is reached by no test",
        Rule("not-covered", "warning", "No test reaches a mutant",
             "Write a test that runs this line."),
    ),
    Outcome(
        Status.TIMEOUT, "∞", "timeout", "warn", "hangs the tests",
        Rule("timeout", "note", "A mutant hangs the tests",
             "Make a test fail before it would hang."),
    ),
    Outcome(
        Status.ERROR, "?", "error", "info", "could not be judged",
        Rule("mutant-error", "note", "A mutant could not be judged",
             "It is left out of the score."),
    ),
    Outcome(Status.KILLED, "✓", "killed", "good", "fails a test"),

    Outcome(Quadrant.DANGEROUS, "▲", "dangerous (Q4)", "bad", "both are high"),
    Outcome(
        Quadrant.SIMPLE_BUT_UNDERSPECIFIED, "◆", "simple but underspecified (Q3)", "warn",
        "GazeCRAP is high",
    ),
    Outcome(
        Quadrant.COMPLEX_BUT_TESTED, "■", "complex but tested (Q2)", "info", "CRAP is high"
    ),
    UNTESTED,
    Outcome(Quadrant.SAFE, "●", "low risk (Q1)", "good", "neither score is high"),
    NO_QUADRANT,

    Outcome(Change.REGRESSION, "↑", "regression", "bad", rule=_REGRESSION),
    Outcome(Change.NEW_VIOLATION, "!", "new violation", "bad", rule=_REGRESSION),
    Outcome(Change.IMPROVEMENT, "↓", "improvement", "good"),
    Outcome(Change.NEW, "+", "new", "info"),
    Outcome(Change.UNCHANGED, "=", "unchanged"),
    Outcome(Change.REMOVED, "-", "removed"),

    Outcome(GateStatus.FAILED, "✗", "Gate FAILED", "bad"),
    Outcome(GateStatus.UNMEASURED, "?", "Gate UNMEASURED", "bad"),
    Outcome(GateStatus.PASSED, "✓", "Gate passed", "good"),

    HIGH_RISK,
    OVER_SPECIFIED,
)  # fmt: skip
OUTCOMES = {outcome.key: outcome for outcome in _ALL}
WORST_FIRST = {key: position for position, key in enumerate(OUTCOMES)}


def outcome_of(verdict: Verdict | None) -> Outcome:
    return OUTCOMES[verdict] if verdict else NOT_MEASURED
