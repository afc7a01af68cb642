"""One report, with all that a format may need besides its rows."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path

from gaze.model.errors import Diagnostic
from gaze.model.mutation_report import MutationReport, Report
from gaze.project.discovery import repository_top
from gaze.report.formats import FORMATS
from gaze.report.rows.check import CheckSheet
from gaze.report.rows.mutation import MutationSheet


def sheet_of(report: Report, fixes: Mapping[str, str] | None = None) -> CheckSheet | MutationSheet:
    if isinstance(report, MutationReport):
        return MutationSheet(report)
    return CheckSheet(report, fixes)


@dataclass
class Request:
    sheet: CheckSheet | MutationSheet
    find_root: Callable[[], Path] = Path.cwd
    changed: Collection[str] = ()
    """The files that are known to differ from what was measured."""
    top: int = 0
    """How many entries a list shows; all for 0."""
    verbose: bool = False
    width: int = 80
    notes: list[Diagnostic] = field(default_factory=list)
    measured_at: float = field(default_factory=time.time)

    def render(self, name: str) -> str:
        rendered: str = import_module(f"gaze.report.{FORMATS[name].module}").render(self)
        return rendered

    @cached_property
    def _root(self) -> Path:
        return self.find_root()

    @property
    def project_name(self) -> str:
        """Empty for a saved report that is opened beside other code."""
        return self._root.name if self.sources or not self.sheet.functions else ""

    @cached_property
    def path_prefix(self) -> str:
        """From the top of the repository to the project."""
        parts = self._root.relative_to(repository_top(self._root)).parts
        return "".join(f"{part}/" for part in parts)

    @cached_property
    def sources(self) -> dict[str, str]:
        """The text of each file that still matches the report."""
        from gaze.measure.measured_sources import measured_sources

        sources = measured_sources(self._root, self.sheet.report, self.changed)
        if missing := sorted({function.file for function in self.sheet.functions} - sources.keys()):
            others = f" and {len(missing) - 1} more" if missing[1:] else ""
            message = (
                f"the source of {missing[0]}{others} is left out: "
                f"what was measured is not in {self._root}"
            )
            self.notes.append(Diagnostic("source-left-out", message))
        return sources
