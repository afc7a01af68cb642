"""Has the chosen provider write about the figures."""

import json

import msgspec

from gaze.extras.assist import programs, services
from gaze.extras.assist.request import ProviderError, Request
from gaze.model.progress import Progress
from gaze.model.settings import Ai
from gaze.report.health.digest import Digest, Narrative

_PROVIDERS = {
    "claude": programs.ask_claude,
    "gemini": programs.ask_gemini,
    "opencode": programs.ask_opencode,
    "ollama": services.ask_ollama,
    "vertex": services.ask_vertex,
}


def provider_of(ai: Ai) -> str | None:
    return ai.provider or ("ollama" if ai.model else None)


def narrate(digest: Digest, ai: Ai, default_seconds: float, progress: Progress) -> Narrative | None:
    """None without a provider. A failure is part of the result, so the analysis outlives it."""
    provider = provider_of(ai)
    if provider is None:
        return None
    # Claude Code and Gemini CLI read the file that "@path" names, even with their tools off.
    figures = json.dumps(msgspec.to_builtins(digest)).replace("@", r"\u0040")
    seconds = float(ai.timeout or default_seconds)
    request = Request(figures, ai.model, seconds, ai.endpoint, ai.project, ai.region)
    progress.start(f"Waiting for {provider}")
    try:
        return Narrative(provider=provider, model=ai.model, text=_ask(provider, request))
    except ProviderError as error:
        return Narrative(provider=provider, model=ai.model, error=f"{provider} {error}")


def _ask(provider: str, request: Request) -> str:
    if request.model and request.model.startswith("-"):
        raise ProviderError(f"has no model {request.model!r}; correct --model or ai.model")
    try:
        text = _PROVIDERS[provider](request).strip()
    except ProviderError:
        raise
    except Exception as error:
        # A client that meets a bad address or a garbled reply may raise anything.
        raise ProviderError(f"failed: {type(error).__name__}: {error}") from error
    if not text:
        raise ProviderError("sent an empty reply; try again, or use another model")
    return text
