"""Providers that are command lines. Each runs in an empty folder, with its tools turned off."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import click
import msgspec

from gaze.extras.assist.request import INSTRUCTIONS, ProviderError, Request, timed_out

_ASK = "Explain this report."
_QUOTED_CHARACTERS = 800
_GEMINI_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_OPENCODE_AGENT = f"""\
---
description: Explains a report from Gaze
mode: primary
permission:
  "*": deny
---
{INSTRUCTIONS}"""


class _GeminiFailure(msgspec.Struct):
    message: str = "no reason given"


class _GeminiReply(msgspec.Struct):
    response: str | None = None
    error: _GeminiFailure | None = None


def ask_claude(request: Request) -> str:
    command = ["claude", "-p", _ASK, "--system-prompt-file", "prompt.md", "--tools", ""]
    command += ["--strict-mcp-config", "--no-session-persistence"]
    return _run(command, {"prompt.md": INSTRUCTIONS}, request)


def ask_gemini(request: Request) -> str:
    # Without --skip-trust it refuses to work unattended in a folder that it has not seen.
    command = ["gemini", "-p", _ASK, "--output-format", "json", "--skip-trust"]
    command += ["--policy", "no-tools.toml"]
    output = _run(command, {"GEMINI.md": INSTRUCTIONS, "no-tools.toml": _GEMINI_POLICY}, request)
    if not output.strip():
        return ""
    try:
        reply = msgspec.json.decode(output, type=_GeminiReply)
    except msgspec.DecodeError as error:
        raise ProviderError(f"did not send the JSON that was asked for:\n{_end(output)}") from error
    if reply.error:
        raise ProviderError(f"failed: {_end(reply.error.message)}")
    return reply.response or ""


def ask_opencode(request: Request) -> str:
    # OpenCode 2 has no --dir. Both versions take the folder from PWD.
    command = ["opencode", "run", "--agent", "gaze-reporter", "--format", "default", _ASK]
    return _run(command, {".opencode/agents/gaze-reporter.md": _OPENCODE_AGENT}, request)


def _run(command: Sequence[str], files: Mapping[str, str], request: Request) -> str:
    # Files and not pipes: a process that the program leaves behind would hold a pipe open.
    with (
        TemporaryDirectory(prefix="gaze-ai-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as stdin,
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
    ):
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
        stdin.write(request.figures.encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [*command, *(["--model", request.model] if request.model else [])],
                cwd=folder,
                env={**os.environ, "PWD": folder, "NO_COLOR": "1"},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except FileNotFoundError as error:
            raise ProviderError("is not on PATH; install it, or choose another provider") from error
        status = _wait(process, request)
        stdout.seek(0)
        stderr.seek(0)
        output, errors = (file.read().decode(errors="replace") for file in (stdout, stderr))
    if status:
        raise ProviderError(f"exited with status {status}:\n{_end(output + errors)}")
    if errors.strip() and not output.strip():
        raise ProviderError(f"sent an empty reply, and said:\n{_end(errors)}")
    return output


def _wait(process: subprocess.Popen[bytes], request: Request) -> int:
    try:
        return process.wait(request.seconds)
    except subprocess.TimeoutExpired as error:
        raise timed_out(request) from error
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                if hasattr(os, "killpg"):
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
            process.wait()


def _end(output: str) -> str:
    return click.unstyle(output).strip()[-_QUOTED_CHARACTERS:] or "(no output)"
