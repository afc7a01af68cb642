"""Where an artifact is, and what kind it is."""

import re
from typing import NamedTuple

from gaze.model.errors import GazeError

_HOST = r"(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:)|\[[0-9a-fA-F:]+\])(?::\d{1,5})?"
_NAME = r"[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(
    rf"(?P<host>{_HOST})/(?P<repository>{_NAME}(?:/{_NAME})*)"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?:@(?P<digest>sha256:[0-9a-f]{64}))?",
    re.ASCII,
)
_DOCKER_HUB = "registry-1.docker.io"
_DOCKER_HUB_NAMES = ("docker.io", "index.docker.io", _DOCKER_HUB)
_DOCKER_HUB_LOGIN = "https://index.docker.io/v1/"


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
    """As the user wrote it."""
    host: str
    """That serves it."""
    location: str
    """The reference at that host."""
    login_key: str
    """Under which Docker stores its login."""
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
    host = login_key = found["host"]
    path = reference.removeprefix(f"{host}/")
    if host in _DOCKER_HUB_NAMES:
        host, login_key = _DOCKER_HUB, _DOCKER_HUB_LOGIN
        path = path if "/" in found["repository"] else f"library/{path}"
    location = f"{host}/{path}"
    return Address(reference, host, location, login_key, found["digest"], plain_http, insecure)
