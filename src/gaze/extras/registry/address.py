"""Where an artifact is, and what kind it is."""

import re
from typing import NamedTuple

from gaze.model.errors import GazeError

_HOST = r"(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:)|\[[0-9a-fA-F:]+\])(?::\d{1,5})?"
_NAME = r"[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(
    rf"(?P<host>{_HOST})/{_NAME}(?:/{_NAME})*"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?:@(?P<digest>sha256:[0-9a-f]{64}))?",
    re.ASCII,
)


class Kind(NamedTuple):
    artifact_type: str
    layer_name: str
    push_command: str
    variable_prefix: str
    """Of the variables that hold the user name and the password."""

    @property
    def user_variable(self) -> str:
        return f"{self.variable_prefix}USERNAME"

    @property
    def password_variable(self) -> str:
        return f"{self.variable_prefix}PASSWORD"


class Address(NamedTuple):
    reference: str
    host: str
    digest: str | None
    plain_http: bool
    insecure: bool


def parse_address(reference: str, *, plain_http: bool, insecure: bool) -> Address:
    """Stricter than oras, which would take a reference with no host to mean Docker Hub."""
    found = _REFERENCE.fullmatch(reference)
    if not found or not (found["tag"] or found["digest"]):
        # It is not quoted, because a password may have been written into it.
        raise GazeError(
            "REF must be HOST/REPOSITORY:TAG, such as registry.example.com/team/shop:main, with "
            "the repository in lower case, and with no https:// and no password."
        )
    return Address(reference, found["host"], found["digest"], plain_http, insecure)
