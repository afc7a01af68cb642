"""The effects that `gaze analyze` finds, as rows. They have no verdict."""

from functools import partial

from gaze.model.code import Analysis, Effect, Function
from gaze.model.taxonomy import EffectType
from gaze.report.text import words
from gaze.report.viewer.effects import NO_EFFECTS, signal_fields
from gaze.report.viewer.listing import Field, Listing, Row


def list_analysis(analysis: Analysis, *, classify: bool) -> Listing:
    rows = []
    for function in analysis.functions:
        rows += [_row(function, effect, classify) for effect in function.effects]
        if not function.effects:
            rows.append(_row_without_effects(function))
    effects = sum(len(function.effects) for function in analysis.functions)
    heading = (
        f"{words.count(len(analysis.functions), 'function')}, {words.count(effects, 'effect')}"
    )
    return Listing([heading], rows, [*EffectType, NO_EFFECTS])


def _row(function: Function, effect: Effect, classify: bool) -> Row:
    labelled = effect.classification if classify else None
    return Row(
        status=effect.type,
        kind=labelled.label if labelled else f"P{effect.type.tier}",
        function=function.name,
        description=effect.description,
        file=function.file,
        line=effect.sites[0].line if effect.sites else function.line,
        details=partial(_details, function, effect, classify),
    )


def _row_without_effects(function: Function) -> Row:
    return Row(
        status=NO_EFFECTS,
        function=function.name,
        file=function.file,
        line=function.line,
        details=partial(_function_fields, function),
    )


def _details(function: Function, effect: Effect, classify: bool) -> list[Field]:
    places = words.line_numbers(site.line for site in effect.sites)
    fields = [
        Field("effect", f"{effect.description} ({places})"),
        Field("type", f"{effect.type}, P{effect.type.tier}"),
        Field("hint", effect.hint),
        *_function_fields(function),
    ]
    if classify and (labelled := effect.classification):
        fields.append(Field("label", f"{labelled.label}, confidence {labelled.confidence}"))
        fields += signal_fields(labelled.signals)
    return fields


def _function_fields(function: Function) -> list[Field]:
    return [Field("signature", function.signature), Field("complexity", str(function.complexity))]
