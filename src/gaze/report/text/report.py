"""The text format."""

from gaze.report.request import Request
from gaze.report.rows.check import CheckSheet
from gaze.report.text.check import render_check
from gaze.report.text.mutation import render_mutation


def render(request: Request) -> str:
    sheet, top, verbose, width = request.sheet, request.top, request.verbose, request.width
    if isinstance(sheet, CheckSheet):
        return render_check(sheet, top=top, verbose=verbose, width=width)
    return render_mutation(sheet, top=top, verbose=verbose, width=width)
