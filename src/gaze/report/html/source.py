"""Each file with its rows, as `assets/source.js` reads it."""

from collections.abc import Iterable, Mapping, Sequence

from gaze.model.taxonomy import Verdict
from gaze.report.rows.sheet import Fact, FunctionRows, Row, by_file, facts

# How loud a note is. The reader can step from one missed note to the next.
_NOT_SCORED, _ORDINARY, _MISSED = range(3)
_TAGS = {"+": "ins", "-": "del"}
_OF_A_PART = ("missed", "too weak", "assertion", "crashes")


def annotated_files(
    functions: Sequence[FunctionRows], sources: Mapping[str, str]
) -> dict[str, object]:
    return {
        file: (
            _lines(sources.get(file), held[0].language),
            held[0].language,
            [_heading(function) for function in held if function.figures],
            [_note(row, site) for each in held for row in each.rows for site in row.sites or [row]],
            sum(row.is_gap for each in held for row in each.rows),
        )
        for file, held in by_file(functions).items()
    }


def _heading(function: FunctionRows) -> tuple[object, ...]:
    figures = " · ".join(figure.text for figure in function.figures)
    return function.line, function.name, figures, function.quadrant


def _note(row: Row, site: Row) -> tuple[object, ...]:
    is_open = site.outcome.tone != "good"
    evidence = site.evidence if site is not row else ()
    # What an effect's advice says of its parts, each site says of its own.
    advice = (fact for fact in row.advice if site is row or fact.label == "via")
    details = [
        *facts("because", site.explanation),
        *evidence,
        *facts("to check it", row.todo if is_open else None),
        *(fact for fact in advice if is_open or site is not row),
        *facts("extend", *site.reached_by[:1] if is_open and site.parts else (), is_code=True),
        *row.evidence,
    ]
    weight = _MISSED if site.is_gap else _ORDINARY if row.is_scored else _NOT_SCORED
    tag = row.kind if row.is_scored else row.label
    parts = [(part.outcome.key, part.description, _part_fields(part)) for part in site.parts]
    diff = list(map("".join, row.changed_lines()))
    fix = fix_lines(row) if site.is_gap else []
    what = site.line, site.outcome.key, row.description, tag, weight
    return *what, _fields(details), parts, diff, fix


def fix_lines(row: Row) -> list[tuple[str, str]]:
    """The tag and the text of each line."""
    return [(_TAGS.get(sign, "span"), sign + code) for sign, code in row.fix_lines()]


def _part_fields(part: Row) -> list[Fact]:
    """Briefly, since the parts of a site share their tests."""
    because = facts("because", part.explanation) if part.outcome.key == Verdict.UNKNOWN else []
    return _fields([*because, *(fact for fact in part.evidence if fact.label in _OF_A_PART)])


def _fields(details: Iterable[Fact]) -> list[Fact]:
    return [fact._replace(label=fact.label.capitalize()) for fact in details]


def _lines(text: str | None, language: str) -> list[str] | None:
    """Split as the language counts lines: a lone carriage return ends one in Python, not in Go."""
    if text is None:
        return None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if language == "python":
        text = text.replace("\r", "\n")
    return text.expandtabs(4).removesuffix("\n").split("\n")
