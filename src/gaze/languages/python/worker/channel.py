"""Messages between Gaze, the worker and its forks."""

import marshal
import os
from typing import Any

Message = dict[str, Any]

SESSION = "the session"
"""The name of a failure that belongs to no test or file."""

# The newest format that every supported Python reads.
_FORMAT = 4
_HEADER, _LARGEST = 8, 1 << 32


class Channel:
    # Kept here, where a test that replaces the functions of `os` does not reach.
    _read, _write = staticmethod(os.read), staticmethod(os.write)

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def fileno(self) -> int:
        return self.descriptor

    def send(self, message: Message) -> None:
        body = marshal.dumps(message, _FORMAT)
        unsent = memoryview(len(body).to_bytes(_HEADER, "big") + body)
        while unsent:
            unsent = unsent[self._write(self.descriptor, unsent) :]

    def receive(self) -> Message | None:
        """None when the other end has gone, or something else has written there."""
        size = int.from_bytes(self._exactly(_HEADER), "big")
        body = self._exactly(size) if size < _LARGEST else None
        return marshal.loads(body) if body else None

    def _exactly(self, size: int) -> bytes:
        parts = []
        while size:
            parts.append(self._read(self.descriptor, min(size, 1 << 20)))
            if not parts[-1]:
                return b""
            size -= len(parts[-1])
        return b"".join(parts)
