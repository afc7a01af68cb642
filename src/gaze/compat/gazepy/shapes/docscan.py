"""The output of `gazepy docscan`."""

from collections.abc import Sequence

from msgspec import structs

from gaze.compat.gazepy.shapes.effects import Origin
from gaze.project.documents import Document
from gaze.report.terminal import printable


def prioritised(documents: Sequence[Document], origin: Origin) -> list[Document]:
    """For gaze-py, a document at the root is beside PATH when PATH is the root."""
    if origin.folder != origin.root:
        return list(documents)
    return [each if "/" in each.path else structs.replace(each, priority=1) for each in documents]


def render_documents(documents: Sequence[Document]) -> str:
    return "".join(
        f"[P{each.priority}] {printable(each.path)}\n  ({len(each.content.split())} words)\n"
        for each in documents
    )
