"""oras's client, made to fail at once and in plain words. No message holds a password."""

import os
from typing import Any

import msgspec
import requests
from oras.auth.utils import get_basic_auth, parse_auth_header  # type: ignore[import-untyped]
from oras.provider import Registry  # type: ignore[import-untyped]
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from gaze.extras.registry.address import Address, Kind
from gaze.extras.registry.login import Login, docker_login
from gaze.model.errors import GazeError

_SILENCE_SECONDS = 60
_BUSY = (429, 502, 503, 504)


class _Problem(msgspec.Struct):
    message: str = ""


class _Problems(msgspec.Struct):
    errors: list[_Problem]


class _Grant(msgspec.Struct):
    token: str | None = None
    access_token: str | None = None


class _PatientAdapter(HTTPAdapter):
    """Asks a busy registry again, and gives up on a silent one. oras sets no timeout."""

    def __init__(self) -> None:
        retry = Retry(
            connect=0,
            read=0,
            other=0,
            status=3,
            allowed_methods=None,  # A POST only opens an upload, or asks for a token.
            status_forcelist=_BUSY,
            backoff_factor=0.5,
            raise_on_status=False,
            respect_retry_after_header=False,
        )
        super().__init__(max_retries=retry)

    def send(self, request: Any, *args: Any, **options: Any) -> requests.Response:
        return super().send(request, *args, **{**options, "timeout": _SILENCE_SECONDS})


class Client(Registry):  # type: ignore[misc]
    def __init__(self, address: Address, kind: Kind) -> None:
        super().__init__(insecure=address.plain_http, tls_verify=not address.insecure)
        for scheme in ("http://", "https://"):
            self.session.mount(scheme, _PatientAdapter())
        self.session.auth = lambda request: request  # Or ~/.netrc would replace our header.
        self.container = self.get_container(address.location)
        self._address, self._kind = address, kind
        self._origin = f"{self.prefix}://{address.host}/"
        self._user = os.environ.get(kind.user_variable, "").strip()
        self._password = os.environ.get(kind.password_variable, "").strip("\r\n")
        self._authorization: dict[str, str] = {}
        self._login: Login | None = None
        if self._user and not self._password:
            raise GazeError(f"{kind.user_variable} is set, so set {kind.password_variable} too.")

    def do_request(
        self,
        url: str,
        method: str = "GET",
        data: bytes | None = None,
        headers: dict[str, str] | None = None,
        json: object = None,
        stream: bool = True,
    ) -> requests.Response:
        """In place of oras's, which retries a wrong password or port for two minutes."""
        # An upload may be sent on to another host, which is not to see the password.
        is_own = url.startswith(self._origin)

        def send() -> requests.Response:
            sent = {**(headers or {}), **(self._authorization if is_own else {})}
            response: requests.Response = self.session.request(
                method, url, data=data, json=json, headers=sent, stream=stream, verify=self._verify
            )
            return response

        response = send()
        is_challenge = response.status_code == 401 and response.url.startswith(self._origin)
        if is_challenge and (answer := self._answer(response.headers.get("WWW-Authenticate", ""))):
            response.close()
            self._authorization = {"Authorization": answer}
            response = send()
        if not response.ok and (method, response.status_code) != ("HEAD", 404):
            raise GazeError(self._refusal(method, response))
        return response

    @property
    def _verify(self) -> bool:
        return not self._address.insecure

    def _answer(self, challenge: str) -> str | None:
        if self._password and not self._user:
            return f"Bearer {self._password}"
        login = self._login = self._login or self._find_login()
        if challenge.lower().startswith("bearer"):
            return f"Bearer {self._token(parse_auth_header(challenge), login)}"
        return _basic(login).get("Authorization")

    def _find_login(self) -> Login | None:
        if self._user:
            return Login(self._user, self._password)
        return docker_login(self._address, self._kind)

    def _token(self, asked: Any, login: Login | None) -> str:
        """Not by oras's `request_token`, to which every failure is the same."""
        host = self._address.host
        if not (asked.realm or "").startswith(("https://", f"{self.prefix}://")):
            raise GazeError(
                f"{host} names no HTTPS address to sign in at, so no password was sent. "
                "Mend the registry's token realm."
            )
        wanted = {"service": asked.service, "scope": asked.scope}
        refusals = [401, 403]
        if login and login.is_identity_token:
            refusals.append(400)  # OAuth 2's answer to a token that has expired.
            form = {"grant_type": "refresh_token", "refresh_token": login.secret, **wanted}
            response = self.session.post(
                asked.realm,
                {**form, "client_id": "gaze"},
                allow_redirects=False,
                verify=self._verify,
            )
        else:
            response = self.session.get(
                asked.realm, params=wanted, headers=_basic(login), verify=self._verify
            )
        status = response.status_code
        if status in refusals:
            raise GazeError(self._denial(status))
        if status != 200:
            remedy = "Try again later." if status in (500, *_BUSY) else "Tell its owner."
            raise GazeError(f"The token service of {host} answered HTTP {status}. {remedy}")
        grant = msgspec.json.decode(response.content, type=_Grant)
        if token := grant.token or grant.access_token:
            return token
        raise GazeError(f"The token service of {host} sent no token. Tell its owner.")

    def _denial(self, status: int) -> str:
        kind, has_signed_in = self._kind, self._login or self._password
        cause = "refused these credentials" if has_signed_in else "wants a password"
        return (
            f"{self._address.host} {cause} (HTTP {status}). Set {kind.user_variable} and "
            f"{kind.password_variable} to an account that may use the repository, "
            "or run docker login."
        )

    def _refusal(self, method: str, response: requests.Response) -> str:
        host, kind, status = self._address.host, self._kind, response.status_code
        if status in (401, 403):
            return self._denial(status)
        if (method, status) == ("GET", 404):
            return (
                f"{self._address.reference} is not in the registry. "
                f"Check the name, or run {kind.push_command} first."
            )
        said = "".join(f": {each}" for each in self._reasons(response))
        remedy = "Try again later." if status in (500, *_BUSY) else "Check REF and --plain-http."
        return f"{host} answered HTTP {status}{said}. {remedy}"

    def _reasons(self, response: requests.Response) -> list[str]:
        try:
            body = next(response.iter_content(4096), b"")
            messages = [each.message for each in msgspec.json.decode(body, type=_Problems).errors]
        except (ValueError, RecursionError):
            return []
        secrets = [self._password, *(each.split()[-1] for each in self._authorization.values())]
        secrets.append(self._login.secret if self._login else "")
        return [each for each in messages if not any(s and s in each for s in secrets)]


def _basic(login: Login | None) -> dict[str, str]:
    if login is None or login.is_identity_token:
        return {}
    return {"Authorization": f"Basic {get_basic_auth(*login)}"}


def explain(error: Exception, address: Address) -> str:
    """The error's own text is left out: it can quote a header, or a signed URL."""
    host = address.host
    if isinstance(error, requests.ConnectionError):
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return (
                f"The certificate of {host} is not trusted. Name its authority's file in "
                "REQUESTS_CA_BUNDLE, or pass --insecure."
            )
        if isinstance(error, requests.exceptions.SSLError):
            return f"Cannot speak HTTPS with {host}. If it has no TLS, pass --plain-http."
        return f"Cannot reach {host}, or it stopped answering. Check the host and the port."
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return f"The download from {host} was cut off. Try again."
    if isinstance(error, requests.exceptions.InvalidHeader | UnicodeError):
        return f"The credentials for {host} hold a character that cannot be sent. Set them again."
    return f"{host} does not answer as a registry ({type(error).__name__}). Check REF."
