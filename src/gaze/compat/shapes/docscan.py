"""The JSON of `gaze docscan`, in the shape of Gaze for Go."""

from msgspec import Struct

from gaze.project.documents import Document


class DocscanDocument(Struct, frozen=True):
    """The JSON of `gaze docscan`."""

    documents: tuple[Document, ...]
    api_coverage: None
    """Gaze for Go fills it only from an external analyzer."""
