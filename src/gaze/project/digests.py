"""Short digests of values and of files."""

import hashlib


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def code_digest(code: bytes) -> str:
    """The same under any indentation and line endings."""
    return hashlib.sha256(b"".join(code.split())).hexdigest()[:12]


def content_digest(content: bytes) -> str:
    """What `file_digest` gives for a file that holds it."""
    return hashlib.sha256(content).hexdigest()[:32]


def file_digest(path: str) -> str | None:
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow over a whole project)
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return None
