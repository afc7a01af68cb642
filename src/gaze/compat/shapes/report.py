"""The JSON of `gaze report`, in the shape of Gaze for Go."""

from msgspec import Struct

from gaze.compat.shapes.crap import CrapDocument, crap_document
from gaze.compat.shapes.docscan import DocscanDocument
from gaze.compat.shapes.effects import AnalyzeDocument, analyze_document
from gaze.compat.shapes.quality import QualityDocument, quality_document
from gaze.measure.health import Findings
from gaze.model.code import Analysis
from gaze.model.errors import Diagnostic
from gaze.project.documents import Document
from gaze.report.health.digest import Digest, Narrative

_NOT_STORED = "stored results do not hold this part; run gaze report without --stored"


class MissingParts(Struct, frozen=True):
    """Why a part is null."""

    crap: str | None
    quality: str | None
    classify: str | None
    docscan: str | None


class ReportDocument(Struct, frozen=True, kw_only=True):
    """The JSON of `gaze report`."""

    health: Digest
    narrative: Narrative | None
    crap: CrapDocument | None
    quality: QualityDocument | None
    classify: AnalyzeDocument | None
    docscan: DocscanDocument
    errors: MissingParts
    diagnostics: tuple[Diagnostic, ...]


def report_document(
    findings: Findings,
    digest: Digest,
    narrative: Narrative | None,
    documents: tuple[list[Document], list[Diagnostic]],
    started: float,
) -> ReportDocument:
    crap = quality = classify = None
    if findings.risk and findings.quality:
        crap = crap_document(findings.risk)
        quality = quality_document(findings.quality, started, verbose=False)
        analysis = Analysis(list(findings.risk.functions), [])
        classify = analyze_document(analysis, started, classify=True, verbose=False)
    missing = None if crap else _NOT_STORED
    return ReportDocument(
        health=digest,
        narrative=narrative,
        crap=crap,
        quality=quality,
        classify=classify,
        docscan=DocscanDocument(tuple(documents[0]), api_coverage=None),
        errors=MissingParts(missing, missing, missing, None),
        diagnostics=tuple(dict.fromkeys([*findings.diagnostics, *documents[1]])),
    )
