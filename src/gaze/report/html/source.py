"""Each file with its rows, as `assets/source.js` reads it."""

from collections.abc import Mapping, Sequence

from gaze.report.rows.sheet import FunctionRows, Row, by_file, facts

# How loud a note is. The reader can step from one missed note to the next.
_NOT_SCORED, _ORDINARY, _MISSED = range(3)


def annotated_files(
    functions: Sequence[FunctionRows], sources: Mapping[str, str]
) -> dict[str, object]:
    return {
        file: (
            _lines(sources.get(file), held[0].language),
            held[0].language,
            [_heading(function) for function in held if function.figures],
            [_note(row, site) for each in held for row in each.rows for site in row.sites or [row]],
        )
        for file, held in by_file(functions).items()
    }


def _heading(function: FunctionRows) -> tuple[object, ...]:
    figures = " · ".join(figure.text for figure in function.figures)
    return function.line, function.name, figures, function.quadrant


def _note(row: Row, site: Row) -> tuple[object, ...]:
    is_open = site.outcome.tone != "good"
    details = [
        *facts("because", site.explanation),
        *(site.evidence if site is not row else ()),
        *(fact for part in site.parts for fact in part.evidence),
        *facts("to check it", row.todo if is_open else None),
        *(fact for fact in row.advice if is_open and fact.text not in site.reached_by),
        *row.evidence,
    ]
    weight = _MISSED if site.is_gap else _ORDINARY if row.is_scored else _NOT_SCORED
    tag = row.kind if row.is_scored else row.label
    fields = [(label.capitalize(), text, is_code) for label, text, is_code in details]
    diff = list(map("".join, row.changed_lines()))
    return site.line, site.outcome.key, row.description, tag, weight, fields, diff


def _lines(text: str | None, language: str) -> list[str] | None:
    """Split as the language counts lines: a lone carriage return ends one in Python, not in Go."""
    if text is None:
        return None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if language == "python":
        text = text.replace("\r", "\n")
    return text.expandtabs(4).removesuffix("\n").split("\n")
