"""What the text reports are made of. It is styled; `terminal.write` undoes that off a terminal."""

from collections.abc import Iterable, Sequence

from click import style

from gaze.model.report import GateResult
from gaze.model.scope import Scope
from gaze.report import words
from gaze.report.outcomes import OUTCOMES, Outcome
from gaze.report.rows.sheet import Fact, Figure, FunctionRows
from gaze.report.rows.table import Table
from gaze.report.terminal import printable, wrap

_LABEL_WIDTH = len("crash only: ")
_WIDE_LABEL_WIDTH = len("  reached by: ")


def join_sections(sections: Sequence[list[str]]) -> str:
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def bold(text: str) -> str:
    return style(printable(text), bold=True)


def place(text: str) -> str:
    return style(printable(text), fg="cyan")


def heading(function: FunctionRows) -> str:
    return f"{place(f'{function.file}:{function.line}')}  {bold(function.name)}"


def outcome_name(outcome: Outcome) -> str:
    return style(outcome.name, fg=outcome.colour)


def fact_lines(
    facts: Iterable[Fact], indent: int, width: int, label_width: int = _LABEL_WIDTH
) -> list[str]:
    lines = []
    for label, text, is_code in facts:
        lead = " " * indent + f"{label}: ".ljust(label_width)
        lines += [lead + printable(text)] if is_code else wrap(text, width, lead)
    return lines


def function_detail(function: FunctionRows, width: int) -> list[str]:
    """Every effect, why it has its label, and what proved its verdict."""
    lines = [heading(function)]
    for figure in function.figures:
        lines += wrap(figure.text, width, "  ")
    for row in function.rows:
        lines.append(f"  - {printable(row.description)}: {outcome_name(row.outcome)}")
        lines += fact_lines(row.details(), 4, width, _WIDE_LABEL_WIDTH)
    return lines


def figure_lines(figures: Iterable[Figure]) -> list[str]:
    return [f"  {each.name:<17} {bold(f'{each.value:>6}')}  {each.note}" for each in figures]


def aligned(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """A title that starts with `>` stands over figures, which are set to the right."""
    table = [[title.lstrip(">@") for title in titles]]
    table += [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    pads = [str.rjust if title.startswith(">") else str.ljust for title in titles]
    first, *rest = (
        "".join(f"  {pad(cell, n)}" for pad, cell, n in zip(pads, row, widths, strict=True))
        for row in table
    )
    return [style(first.rstrip(), dim=True), *map(str.rstrip, rest)]


def table_lines(table: Table, *titles: str) -> list[str]:
    """The columns of those titles, and then each row's place and name."""
    chosen = [(position, table.columns[position].kind) for position in map(table.position, titles)]
    heads = [
        ("" if kind == "text" else ">") + (title if "CRAP" in title else title.lower())
        for title, (_, kind) in zip(titles, chosen, strict=True)
    ]
    rows = (
        [*(_cell(row.cells[at], kind) for at, kind in chosen), f"{row.file}:{row.line}  {name}"]
        for row in table.rows
        for name in row.cells[:1]
    )
    return aligned([*heads, "function"], rows)


def _cell(value: object, kind: str) -> str:
    return words.MISSING if value is None else f"{value}%" if kind == "percent" else str(value)


def scope_lines(scope: Scope) -> list[str]:
    return [style(printable(note), fg="yellow") for note in words.scope_notes(scope)]


def gate_lines(gates: Sequence[GateResult], width: int = 80) -> list[str]:
    lines = []
    for gate in gates:
        outcome = OUTCOMES[gate.status]
        label = f"{outcome.name}: "
        first, *rest = wrap(gate.message, width, label)
        lines += [style(label, fg=outcome.colour, bold=True) + first.removeprefix(label), *rest]
    return lines
