"""Renders one report in any format. A format's code is imported when it is asked for."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gaze.model.errors import Diagnostic
from gaze.model.mutation_report import MutationReport, Report
from gaze.report.json import render_json
from gaze.report.text.check import render_check
from gaze.report.text.mutation import render_mutation


@dataclass
class Renderer:
    report: Report
    find_root: Callable[[], Path]
    changed: Collection[str]
    """The files that are known to differ from what was measured."""
    top: int
    verbose: bool
    notes: list[Diagnostic] = field(default_factory=list)

    def text(self, width: int = 80) -> str:
        if isinstance(self.report, MutationReport):
            return render_mutation(self.report, top=self.top, verbose=self.verbose, width=width)
        return render_check(self.report, top=self.top, verbose=self.verbose, width=width)

    def render(self, name: str) -> str:
        match name:
            case "text":
                return self.text()
            case "json":
                return render_json(self.report)
            case "html":
                from gaze.report.html.page import render_html

                return render_html(self.report, self._sources)
            case "markdown":
                from gaze.report.ci.markdown import render_markdown

                return render_markdown(self.report, top=self.top)
            case "sarif":
                from gaze.report.ci.sarif import render_sarif

                return render_sarif(self.report, self._prefix)
            case "github":
                from gaze.report.ci.github import render_github

                return render_github(self.report, self._prefix)
            case "junit":
                from gaze.report.ci.junit import render_junit

                return render_junit(self.report)
            case "stryker":
                from gaze.report.ci.stryker import render_stryker

                return render_stryker(self.report, self._sources)
        raise ValueError(f"{name!r} is not a format")

    @cached_property
    def _root(self) -> Path:
        return self.find_root()

    @cached_property
    def _prefix(self) -> str:
        """From the top of the repository to the project."""
        root = self._root
        top = next((each for each in (root, *root.parents) if os.path.lexists(each / ".git")), root)
        return "".join(f"{part}/" for part in root.relative_to(top).parts)

    @cached_property
    def _sources(self) -> dict[str, str]:
        from gaze.pipeline.measured_sources import measured_sources

        report = self.report
        sources = measured_sources(self._root, report, self.changed)
        entries = report.mutants if isinstance(report, MutationReport) else report.functions
        if missing := sorted({entry.file for entry in entries} - sources.keys()):
            others = f" and {len(missing) - 1} more" if missing[1:] else ""
            message = (
                f"the source of {missing[0]}{others} is left out: "
                f"what was measured is not in {self._root}"
            )
            self.notes.append(Diagnostic("source-left-out", message))
        return sources
