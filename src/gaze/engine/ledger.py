"""The folder through which Gaze and the guards of one run tell each other things.

Tests cannot write to it. A guard writes before it lets a call run, so nothing arrives late.
"""

import marshal
import os
from typing import Any

READ, SERVER, FIXED_PORT = b"r", b"s", b"p"
"""The first byte of an entry in a worker's journal. A zero byte ends the entry."""


class Ledger:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def journal(self, worker: int) -> str:
        return f"{self.folder}/journal-{worker}"

    def claims(self, guard: int) -> str:
        """A folder with an entry for each name that a guard's tests made in /dev/shm."""
        return f"{self.folder}/claims-{guard}"

    def mark(self, fact: str) -> None:
        os.close(os.open(f"{self.folder}/{fact}", os.O_CREAT, 0o600))

    def is_marked(self, fact: str) -> bool:
        return os.access(f"{self.folder}/{fact}", os.F_OK)

    def store(self, name: str, value: Any) -> None:
        with open(f"{self.folder}/{name}.new", "wb") as file:
            marshal.dump(value, file)
        os.replace(file.name, f"{self.folder}/{name}")

    def load(self, name: str) -> Any:
        with open(f"{self.folder}/{name}", "rb") as file:
            return marshal.loads(file.read())
