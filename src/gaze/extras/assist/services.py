"""Providers that are reached through their makers' client libraries."""

import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from gaze.extras.assist.request import INSTRUCTIONS, ProviderError, Request, timed_out

if TYPE_CHECKING:
    import httpx

_Reply = TypeVar("_Reply")

_VERTEX_TOKENS = 4096
# Google asks for at most two retries, at least a second apart.
_VERTEX_PAUSES = (1.0, 2.0)
_VERTEX_BUSY = (429, 503, 529)
_CUT_SHORT = (
    "reached its limit of tokens, so its reply was cut short; try again, or use another model"
)
# Room for the digest and a reply. Ollama's default may be smaller, and it cuts in silence.
_OLLAMA_OPTIONS = {"num_ctx": 8192, "num_predict": 4096}


def ask_ollama(request: Request) -> str:
    try:
        import httpx
        import ollama
    except ImportError as error:
        raise _missing_extra("ollama") from error
    if not request.model:
        raise ProviderError("needs a model; give --model, or set ai.model")
    # A project's own files can set `ai.endpoint`, so only OLLAMA_HOST is sent OLLAMA_API_KEY.
    auth = _without_key if request.endpoint else None
    try:
        reply = ollama.Client(request.endpoint, timeout=request.seconds, auth=auth).generate(
            request.model,
            request.figures,
            system=INSTRUCTIONS,
            think=False,  # Thinking is on by default, and can use up every token of the reply.
            options=_OLLAMA_OPTIONS,
        )
    except httpx.TimeoutException as error:
        raise timed_out(request) from error
    except ConnectionError as error:
        raise ProviderError(
            "cannot be reached; start it, or give its address as ai.endpoint or OLLAMA_HOST"
        ) from error
    except ollama.ResponseError as error:
        remedy = f"; try ollama pull {request.model}" if error.status_code == 404 else ""
        raise ProviderError(f"refused: {error}{remedy}") from error
    if reply.done_reason == "length":
        raise ProviderError(_CUT_SHORT)
    if reply.done is False:
        raise ProviderError("stopped early, so its reply was cut short; try again")
    return reply.response or ""


def _without_key(request: "httpx.Request") -> "httpx.Request":
    request.headers.pop("authorization", None)
    return request


def ask_vertex(request: Request) -> str:
    try:
        import anthropic
        from google.auth.exceptions import GoogleAuthError
    except ImportError as error:
        raise _missing_extra("vertex") from error
    if not (request.model and request.project and request.region):
        missing = [key for key in ("model", "project", "region") if not getattr(request, key)]
        raise ProviderError(f"needs {' and '.join(f'ai.{key}' for key in missing)} to be set")
    # The region becomes part of the host that is sent the user's token. For the same reason
    # `ai.endpoint`, which a project's own files can set, is not used.
    if not re.fullmatch(r"[a-z0-9-]+", request.region):
        raise ProviderError(f"has no region {request.region!r}; set ai.region, such as us-east5")
    client = anthropic.AnthropicVertex(
        region=request.region, project_id=request.project, max_retries=0
    )
    model = request.model
    try:
        reply = _again_while_busy(
            lambda seconds: client.messages.create(
                model=model,
                max_tokens=_VERTEX_TOKENS,
                system=INSTRUCTIONS,
                messages=[{"role": "user", "content": request.figures}],
                timeout=seconds,
            ),
            request.seconds,
        )
    except GoogleAuthError as error:
        raise ProviderError(
            f"has no usable credentials; run gcloud auth application-default login\n{error}"
        ) from error
    except anthropic.APITimeoutError as error:
        raise timed_out(request) from error
    except anthropic.APIConnectionError as error:
        raise ProviderError(
            f"cannot be reached at {error.request.url.host}; check the network and ai.region"
        ) from error
    except anthropic.APIStatusError as error:
        is_busy = error.status_code in _VERTEX_BUSY
        cause = (
            "is busy or over quota; try later, or set another ai.region" if is_busy else "refused"
        )
        raise ProviderError(f"{cause}: {error}") from error
    if reply.stop_reason in ("max_tokens", "model_context_window_exceeded"):
        raise ProviderError(_CUT_SHORT)
    if reply.stop_reason == "refusal":
        raise ProviderError("refused to write about these results; try another model")
    return "".join(block.text for block in reply.content if block.type == "text")


def _again_while_busy(ask: Callable[[float], _Reply], seconds: float) -> _Reply:
    """The client's own retries would also follow a timeout, and so wait three times as long."""
    import anthropic

    deadline = time.monotonic() + seconds
    for pause in _VERTEX_PAUSES:
        try:
            return ask(seconds)
        except anthropic.APIStatusError as error:
            seconds = deadline - time.monotonic() - pause
            if error.status_code not in _VERTEX_BUSY or seconds <= 0:
                raise
        time.sleep(pause)
    return ask(seconds)


def _missing_extra(extra: str) -> ProviderError:
    return ProviderError(f'needs its client; run pip install ".[{extra}]" in a checkout of Gaze')
