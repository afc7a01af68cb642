"""What a pull request's summary and annotations show: the change, and not the whole project."""

from gaze.model.comparison import ChangeReport
from gaze.model.report import GateStatus
from gaze.report import words
from gaze.report.outcomes import OUTCOMES
from gaze.report.rows.check import CheckSheet
from gaze.report.rows.sheet import Row, Section, Sheet


def change_in(sheet: Sheet) -> ChangeReport | None:
    """None too where a run only equals its baseline."""
    if not isinstance(sheet, CheckSheet) or sheet.report.scope.nothing_changed:
        return None
    change = sheet.report.change
    return change if change and (change.since or change.effects or change.closed) else None


def headlines(sheet: Sheet) -> list[str]:
    change = change_in(sheet)
    if change is None:
        return [sheet.headline]
    limits = [gate.limit for gate in sheet.report.gates if gate.name.startswith("min_")]
    subject = "this change" if change.since else "the changes since the baseline"
    lines = [f"No contractual effect in {subject}"]
    if change.effects:
        checked = sum(each.now == 100 for each in change.effects)
        lines = [
            f"Contract coverage of {subject}: {words.percent(change.contract_coverage, *limits)} "
            f"({checked} of {words.count(len(change.effects), 'contractual effect')} checked)"
        ]
    if change.total_before is not None or change.total_after is not None:
        before, after = map(words.percent, (change.total_before, change.total_after))
        lines.append(f"Total contract coverage: {before} before, {after} after")
    return lines


def sections(sheet: Sheet) -> list[Section]:
    change = change_in(sheet)
    if not (change and change.since and isinstance(sheet, CheckSheet)):
        return list(sheet.sections.values())
    is_opened = {each.id: each.is_opened for each in change.effects}
    gaps = [gap for gap in sheet.gaps if gap.id in is_opened]
    if change.total_before is None:
        found = [Section("Gaps in the changed code", gaps)]
    else:
        found = [Section("Gaps opened", [gap for gap in gaps if is_opened[gap.id]])]
    is_asked_for = any(each.startswith("--diff ") for each in sheet.report.scope.narrowed_by)
    if is_asked_for or any(gate.status is GateStatus.FAILED for gate in sheet.report.gates):
        older = [gap for gap in gaps if not is_opened[gap.id]]
        found.append(Section("Older gaps in the changed code", older))
    failing = [row for row in sheet.sections["baseline"].rows if row.outcome.rule]
    return [Section("Against the baseline", failing), *found, _closed(sheet, change)]


def _closed(sheet: CheckSheet, change: ChangeReport) -> Section:
    effects = {e.id: (function, e) for function in sheet.report.functions for e in function.effects}
    rows = []
    for each in change.closed:
        function, effect = effects[each.id]
        assert effect.verdict
        rows.append(
            Row(
                file=function.file,
                line=effect.sites[0].line,
                function=function.name,
                outcome=OUTCOMES[effect.verdict]._replace(rule=None),
                sentence=f"{function.name} {effect.description}: "
                f"{words.percent(each.before)} before, {words.percent(each.now)} now.",
            )
        )
    is_whole = all(each.now == 100 for each in change.closed)
    return Section("Gaps closed" if is_whole else "Gaps closed or narrowed", rows)
