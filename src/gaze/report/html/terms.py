"""What the page's words mean."""

from gaze.model.taxonomy import Quadrant, Status, Verdict
from gaze.report.outcomes import NO_QUADRANT, OUTCOMES, UNTESTED, Outcome

_CONTRACT = (
    "Each contractual effect earns the share of its parts that are checked, and this is the mean "
    "over those effects. 100% means that there is no gap."
)
_LINES = "The share of the statements in functions that some test runs."
_SCORE = "The share of the mutants that were killed, leaving out those that could not be judged."

TERMS = {
    "check": {
        "Effect": "One observable thing that a function does, such as returning a value, raising "
        "an error or changing a field.",
        "Contractual": "An effect that callers rely on. Only these are scored; an incidental one, "
        "such as a log line, or an ambiguous one is not.",
        "Part": "One value that the function decides in an effect: a field, a key or an argument, "
        "at one statement.",
        "Near miss": "A plausible wrong value, such as a number that is one higher. Gaze puts one "
        "in each part and runs the tests.",
        "Gap": "A contractual effect with a part that is not checked.",
        "Contract coverage": _CONTRACT,
        "Line coverage": _LINES,
        "Complexity": "The number of independent paths through a function.",
        "CRAP": "Risk from complexity c and line coverage: c² × (1 − coverage)³ + c. "  # noqa: RUF001
        "Lower is better.",
        "GazeCRAP": "CRAP with contract coverage in place of line coverage.",
        "CRAPload": "The number of functions whose CRAP is at or above the threshold.",
        "GazeCRAPload": "The number of functions whose GazeCRAP is at or above the threshold.",
        "Quadrant": "Which of a function's two scores are at or above their thresholds.",
        "Inferred": "Read from the syntax of the tests, and not proved by running them.",
        "Over-specified": "An assertion that checks only incidental effects. It fails on a "
        "harmless change and guards no promise.",
    },
    "mutate": {
        "Mutant": "The code with one small change. A good test fails on it.",
        "Operator": "The kind of change.",
        "Gap": "A mutant that survived, or that no test reaches.",
        "Mutation score": _SCORE,
    },
}
"""By the command that made the report."""
SHORT_TERMS = {"Contract": _CONTRACT, "Lines": _LINES, "Score": _SCORE}
"""As the tables' headings have them."""


def explained_badges(command: str) -> dict[str, list[Outcome]]:
    if command == "mutate":
        return {"What became of a mutant": [OUTCOMES[each] for each in Status]}
    return {
        "Verdicts": [OUTCOMES[each] for each in Verdict],
        "Quadrants": [*(OUTCOMES[each] for each in Quadrant), UNTESTED, NO_QUADRANT],
    }
