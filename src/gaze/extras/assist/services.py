"""Providers that are reached through their makers' client libraries."""

import re
from typing import TYPE_CHECKING

from gaze.extras.assist.request import INSTRUCTIONS, ProviderError, Request, timed_out

if TYPE_CHECKING:
    import httpx

_VERTEX_TOKENS = 4096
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
            request.model, request.figures, system=INSTRUCTIONS, options=_OLLAMA_OPTIONS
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
        region=request.region, project_id=request.project, timeout=request.seconds, max_retries=0
    )
    try:
        reply = client.messages.create(
            model=request.model,
            max_tokens=_VERTEX_TOKENS,
            system=INSTRUCTIONS,
            messages=[{"role": "user", "content": request.figures}],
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
        raise ProviderError(f"refused: {error}") from error
    if reply.stop_reason == "refusal":
        raise ProviderError("refused to write about these results; try another model")
    return "".join(block.text for block in reply.content if block.type == "text")


def _missing_extra(extra: str) -> ProviderError:
    return ProviderError(f'needs its client; run pip install ".[{extra}]" in a checkout of Gaze')
