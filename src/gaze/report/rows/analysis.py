"""The rows of the effects that `gaze analyze` finds. Having no verdict, they show their type."""

from gaze.model.code import Analysis, Effect, Function
from gaze.report import words
from gaze.report.outcomes import Outcome
from gaze.report.rows.effects import label_facts
from gaze.report.rows.sheet import Fact, FunctionRows, Row


def analysed_functions(analysis: Analysis, *, classify: bool) -> list[FunctionRows]:
    return [
        FunctionRows(
            *(each.language, each.file, each.line, each.name),
            rows=[_row(each, effect, classify) for effect in each.effects],
            figures=[Fact("signature", each.signature), Fact("complexity", str(each.complexity))],
        )
        for each in analysis.functions
    ]


def _row(function: Function, effect: Effect, classify: bool) -> Row:
    found = effect.classification if classify else None
    places = words.line_numbers(site.line for site in effect.sites)
    return Row(
        file=function.file,
        line=effect.sites[0].line if effect.sites else function.line,
        function=function.name,
        outcome=Outcome(effect.type, "", effect.type),
        kind=f"P{effect.type.tier}",
        label=found.label if found else None,
        description=f"{effect.description} ({places})",
        evidence=[
            Fact("type", f"{effect.type}, P{effect.type.tier}"),
            *(label_facts(found.label, found.confidence, found.signals) if found else ()),
        ],
        todo=effect.hint,
    )
