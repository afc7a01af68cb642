"""JSON Schema for the commands' output, generated from the structs that are encoded."""

from typing import Any

import msgspec

from gaze.compat.gazepy.shapes.crap import ComparedResults
from gaze.compat.gazepy.shapes.quality import ReportsOnTests
from gaze.compat.gazepy.shapes.results import NarratedResults, ResultsDocument
from gaze.compat.shapes.crap import CrapDocument
from gaze.compat.shapes.docscan import DocscanDocument
from gaze.compat.shapes.effects import AnalyzeDocument
from gaze.compat.shapes.quality import QualityDocument
from gaze.compat.shapes.report import ReportDocument
from gaze.fix.result import FixReport
from gaze.model.errors import GazeError
from gaze.model.mutation_report import Estimate, MutationReport
from gaze.model.report import CheckReport
from gaze.project.documents import Document

OUTPUTS: dict[str, tuple[Any, ...]] = {
    "check": (CheckReport,),
    "mutate": (MutationReport, Estimate),
    "fix": (FixReport,),
    "view": (CheckReport, MutationReport),
    "merge": (CheckReport, MutationReport),
    "analyze": (AnalyzeDocument,),
    "quality": (QualityDocument,),
    "crap": (CrapDocument,),
    "self-check": (CrapDocument,),
    "report": (ReportDocument,),
    "docscan": (DocscanDocument,),
    "gazepy": (ResultsDocument, ComparedResults, NarratedResults, ReportsOnTests, list[Document]),
}
"""What each command can print as JSON."""


def json_schema(command: str | None = None) -> dict[str, Any]:
    """Of one command's output, or of every command's."""
    if command is not None and command not in OUTPUTS:
        raise GazeError(f"there is no schema for {command!r}; name one of {', '.join(OUTPUTS)}")
    commands = [command] if command else OUTPUTS
    kinds = dict.fromkeys(kind for name in commands for kind in OUTPUTS[name])
    choices, definitions = msgspec.json.schema_components(kinds)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"The JSON output of gaze {command or ''}".rstrip(),
        "anyOf": list(choices),
        "$defs": definitions,
    }
