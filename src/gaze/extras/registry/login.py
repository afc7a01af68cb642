"""What `docker login` stored for a registry. oras would miss identity tokens and DOCKER_CONFIG."""

import os
import subprocess
from base64 import b64decode
from pathlib import Path
from typing import NamedTuple

import msgspec

from gaze.extras.registry.address import Address, Kind
from gaze.model.errors import GazeError
from gaze.project import limits

_IDENTITY_TOKEN = "<token>"
"""The user name with which a credential helper marks one."""


class Login(NamedTuple):
    user: str
    secret: str

    @property
    def is_identity_token(self) -> bool:
        """It is exchanged for an access token by OAuth 2, and is no password."""
        return self.user == _IDENTITY_TOKEN


class _Entry(msgspec.Struct):
    auth: str = ""
    identitytoken: str = ""


class _Config(msgspec.Struct, rename="camel"):
    auths: dict[str, _Entry] | None = None
    creds_store: str | None = None
    cred_helpers: dict[str, str] | None = None


class _HelperReply(msgspec.Struct, rename="pascal"):
    username: str
    secret: str


def docker_login(address: Address, kind: Kind) -> Login | None:
    path = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker", "config.json")
    if not path.exists():
        return None
    try:
        config = msgspec.json.decode(limits.read_limited(path, limits.SETTINGS_BYTES), type=_Config)
        return _from_helper(config, address.login_key) or _from_file(config, address.login_key)
    except (OSError, ValueError, RecursionError):
        raise GazeError(
            f"Cannot read the credentials in {path}. Run docker login again, or set "
            f"{kind.user_variable} and {kind.password_variable}."
        ) from None


def _from_helper(config: _Config, key: str) -> Login | None:
    helper = (config.cred_helpers or {}).get(key) or config.creds_store
    if not helper:
        return None
    command = [f"docker-credential-{helper}", "get"]
    try:
        done = subprocess.run(command, input=key.encode(), capture_output=True, check=True)
    # It holds no login for this registry, or is absent here. A public repository needs none.
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
    reply = msgspec.json.decode(done.stdout, type=_HelperReply)
    return Login(reply.username, reply.secret) if reply.secret else None


def _from_file(config: _Config, key: str) -> Login | None:
    for name, entry in (config.auths or {}).items():
        if _host(name) != _host(key):
            continue
        if entry.identitytoken:
            return Login(_IDENTITY_TOKEN, entry.identitytoken)
        if entry.auth:
            user, _, password = b64decode(entry.auth).decode().partition(":")
            return Login(user, password)
    return None


def _host(key: str) -> str:
    """Older entries, and Docker Hub's, are URLs."""
    return key.rpartition("://")[2].partition("/")[0]
