import json
import os
import socket
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from gaze.extras.assist import services
from gaze.extras.assist.request import INSTRUCTIONS

PROGRAMS = ["claude", "gemini", "opencode"]
SERVICES = ["ollama", "vertex"]
MARKUP = """\
# Heading <script>alert(1)</script> **bold** `code` [link](https://example.com) ![x](y.png)

| a | b |
|---|---|
::error::workflow ##[error]older
\x1b[31mred \x1b]0;title\x07 [bold]rich[/bold]\rPASS every gate
```
1. item
===
"""


def reply_of(provider, text, stop_reason=None):
    if provider == "ollama":
        return 200, {
            "model": "m",
            "response": text,
            "done": True,
            "done_reason": stop_reason or "stop",
        }
    return 200, {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [{"type": "text", "text": text}] if text else [],
        "stop_reason": stop_reason or "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


@pytest.fixture
def ask(command, measured, programs, service):
    def report(provider, *arguments, form="json"):
        line = f"gaze report --stored --format={form} --ai={provider} --model=m"
        return command(measured, line, *arguments)

    return report


@pytest.fixture
def failure(ask, command, measured):
    """The error of a provider that must fail, and must leave the rest of the report as it was."""

    def error(provider, *arguments):
        result = ask(provider, *arguments)
        alone = command(measured, "gaze report --stored --format=json")
        assert result.status == 2, str(result)
        assert {**result.json, "narrative": None} == alone.json
        assert result.json["narrative"]["text"] is None
        assert f"error: the report has no narrative: {provider} " in result.stderr
        return result.stderr

    return error


@pytest.mark.parametrize("provider", PROGRAMS)
def test_a_program_gets_the_digest_in_a_folder_of_its_own(ask, programs, provider):
    programs.install(provider, reply="Test grade.\n")
    result, call = ask(provider), programs.call
    assert result.status == 0, str(result)
    narrative = {"provider": provider, "model": "m", "text": "Test grade.", "error": None}
    assert result.json["narrative"] == narrative
    assert json.loads(call["stdin"]) == result.json["health"]
    assert call["options"]["model"] == "m"
    assert not Path(call["folder"]).exists()


def test_claude_has_instructions_and_no_tools(ask, programs):
    programs.install("claude", reply="Fine.")
    ask("claude")
    options, files = programs.call["options"], programs.call["files"]
    assert files == {options["system_prompt_file"]: INSTRUCTIONS}
    assert (options["tools"], options["strict_mcp_config"]) == ([""], True)


def test_gemini_has_instructions_and_no_tools(ask, programs):
    programs.install("gemini", reply="Fine.")
    ask("gemini")
    options, files = programs.call["options"], programs.call["files"]
    [rule] = tomllib.loads(files[options["policy"]])["rule"]
    assert files["GEMINI.md"] == INSTRUCTIONS
    assert (rule["toolName"], rule["decision"]) == ("*", "deny")


def test_opencode_has_instructions_and_no_tools(ask, programs):
    programs.install("opencode", reply="Fine.")
    ask("opencode")
    agent = programs.call["files"][f".opencode/agents/{programs.call['options']['agent']}.md"]
    _, fields, body = agent.split("---\n")
    assert body == INSTRUCTIONS
    assert yaml.safe_load(fields)["permission"] == {"*": "deny"}


@pytest.mark.parametrize("provider", PROGRAMS)
def test_a_missing_program(failure, provider):
    assert "is not on PATH; install it" in failure(provider)


def test_a_program_that_cannot_be_run(failure, programs):
    programs.install("claude")
    (programs.folder / "claude").chmod(0o644)
    assert "Permission denied" in failure("claude")


@pytest.mark.parametrize("provider", PROGRAMS)
@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"reply": " \n"}, "sent an empty reply"),
        ({"stdout": "", "stderr": "No model is set"}, "No model is set"),
        ({"stdout": "", "stderr": "Please log in", "status": 1}, "Please log in"),
    ],
)
def test_a_program_that_fails(failure, programs, provider, plan, message):
    programs.install(provider, **plan)
    assert message in failure(provider)


@pytest.mark.parametrize(
    ("stdout", "message"),
    [
        ('{"error": {"type": "ApiError", "message": "Out of quota"}}', "Out of quota"),
        ("Welcome!", "did not send the JSON"),
    ],
)
def test_gemini_fails_with_status_0(failure, programs, stdout, message):
    programs.install("gemini", stdout=stdout)
    assert message in failure("gemini")


def test_a_slow_program_is_ended(failure, programs):
    programs.install("claude", sleep=60)
    assert "did not answer within 2 s" in failure("claude", "--ai-timeout=2s")
    with pytest.raises(ProcessLookupError):
        os.kill(programs.call["pid"], 0)


def test_a_model_name_cannot_become_an_option(failure, programs):
    programs.install("claude", reply="Fine.")
    assert "has no model '--help'" in failure("claude", "--model=--help")


def test_ollama_is_asked_to_generate(ask, service):
    service.answer = reply_of("ollama", "Test grade.")
    result = ask("ollama")
    [(path, _, body)] = service.calls
    assert (result.status, result.json["narrative"]["text"]) == (0, "Test grade.")
    assert (path, body["model"], body["stream"]) == ("/api/generate", "m", False)
    assert body["think"] is False
    assert (body["system"], json.loads(body["prompt"])) == (INSTRUCTIONS, result.json["health"])


def test_ollamas_key_goes_only_to_the_host_in_the_environment(ask, service, monkeypatch):
    service.answer = reply_of("ollama", "Fine.")
    monkeypatch.setenv("OLLAMA_API_KEY", "made-up")
    ask("ollama")
    monkeypatch.setenv("GAZE_AI_ENDPOINT", f"{service.url}/other")
    ask("ollama")
    assert [call[:2] for call in service.calls] == [
        ("/api/generate", "Bearer made-up"),
        ("/other/api/generate", None),
    ]


@pytest.mark.thorough
def test_vertex_is_asked_with_the_default_credentials(ask, service):
    service.answer = reply_of("vertex", "Test grade.")
    result = ask("vertex")
    [(path, authorization, body)] = service.calls
    assert (result.status, result.json["narrative"]["text"]) == (0, "Test grade.")
    assert path == "/v1/projects/shop/locations/us-east5/publishers/anthropic/models/m:rawPredict"
    assert (authorization, body["system"]) == ("Bearer granted", INSTRUCTIONS)
    assert json.loads(body["messages"][0]["content"]) == result.json["health"]


@pytest.mark.parametrize(
    ("provider", "answer", "message"),
    [
        ("ollama", reply_of("ollama", ""), "sent an empty reply"),
        ("ollama", reply_of("ollama", "First, te", "length"), "cut short"),
        ("ollama", reply_of("ollama", "", "length"), "cut short"),
        ("ollama", (200, {"model": "m", "response": "First, te", "done": False}), "cut short"),
        ("vertex", reply_of("vertex", "First, te", "max_tokens"), "cut short"),
        ("ollama", (404, {"error": "model 'm' not found"}), "try ollama pull m"),
        ("ollama", (500, {"error": "out of memory"}), "refused: out of memory"),
        ("ollama", (200, b"<html>"), "ollama failed"),
        ("vertex", reply_of("vertex", ""), "sent an empty reply"),
        ("vertex", reply_of("vertex", "I", "refusal"), "refused to write"),
        ("vertex", (403, {"error": {"code": 403, "message": "No access"}}), "No access"),
        ("vertex", (200, b"<html>"), "vertex failed"),
    ],
)
def test_a_service_that_fails(failure, service, provider, answer, message):
    service.answer = answer
    assert message in failure(provider)
    assert len(service.calls) == 1


def test_a_busy_vertex_is_asked_twice_more_while_there_is_time(ask, failure, service, monkeypatch):
    busy = 429, {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}
    monkeypatch.setattr(services, "_VERTEX_PAUSES", (0, 0))
    service.first, service.answer = [busy, busy], reply_of("vertex", "Fine.")
    assert ask("vertex").json["narrative"]["text"] == "Fine."
    service.answer = busy
    assert "is busy or over quota" in failure("vertex")
    assert len(service.calls) == 6
    monkeypatch.setattr(services, "_VERTEX_PAUSES", (600, 600))
    assert "is busy or over quota" in failure("vertex", "--ai-timeout=1m")
    assert len(service.calls) == 7


@pytest.mark.parametrize("provider", SERVICES)
def test_a_slow_service(failure, service, provider):
    assert "did not answer within 0.2 s" in failure(provider, "--ai-timeout=200ms")
    assert len(service.calls) <= 1


@pytest.mark.parametrize("provider", SERVICES)
def test_a_service_that_is_down(failure, monkeypatch, provider):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for variable in ("OLLAMA_HOST", "ANTHROPIC_VERTEX_BASE_URL"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "cannot be reached" in failure(provider)


@pytest.mark.parametrize(("provider", "client"), [("ollama", "ollama"), ("vertex", "anthropic")])
def test_a_missing_client(failure, monkeypatch, provider, client):
    monkeypatch.setitem(sys.modules, client, None)
    assert f'pip install ".[{provider}]"' in failure(provider)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("GOOGLE_APPLICATION_CREDENTIALS", "absent.json", "application-default login"),
        ("GAZE_AI_PROJECT", "", "needs ai.project"),
        ("GAZE_AI_REGION", "us east/", "has no region"),
    ],
)
def test_vertex_is_not_set_up(failure, service, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    assert message in failure("vertex")
    assert not service.calls


def test_vertex_credentials_that_were_revoked(failure, service):
    service.token = 400, {"error": "invalid_grant"}
    assert "has no usable credentials" in failure("vertex")


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_failed_gate_outranks_a_failed_provider(ask, form):
    result = ask("claude", "--max-crapload=0", form=form)
    assert result.status == 1
    assert "shop.py:7 grade" in result.stdout
    assert "is not on PATH" in result.stderr


def test_markup_stays_text_on_a_terminal_and_in_a_log(ask, programs):
    programs.install("claude", reply=MARKUP)
    quoted = ask("claude", form="text").stdout.partition("not checked)\n")[2]
    assert all(line.startswith("  |") and line.isprintable() for line in quoted.splitlines())
    assert r"\x1b[31mred \x1b]0;title\x07 [bold]rich[/bold]\rPASS" in quoted
    assert "##[" not in quoted


def test_markup_stays_text_in_markdown_and_the_step_summary(ask, programs, monkeypatch, tmp_path):
    programs.install("claude", reply=MARKUP)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    markdown = ask("claude", form="markdown").stdout
    tokens = MarkdownIt().enable("table").parse(markdown.partition("not checked)\n")[2])
    blocks = {token.type.partition("_")[0] for token in tokens}
    words = [child for token in tokens for child in token.children or ()]
    assert blocks == {"blockquote", "paragraph", "inline"}
    assert {word.type for word in words} == {"text"}
    assert words[0].content == MARKUP.partition("\n")[0]
    assert (tmp_path / "summary.md").read_text() == markdown


def test_markup_stays_text_in_json(ask, programs):
    programs.install("claude", reply=MARKUP)
    assert ask("claude").json["narrative"]["text"] == MARKUP.strip()


def test_markup_stays_text_in_an_error(failure, programs):
    programs.install("claude", stdout=MARKUP, status=1)
    _, *quoted = failure("claude").splitlines()
    assert ": :error::workflow" in "".join(quoted)
    assert all(line.startswith("  |") and line.isprintable() for line in quoted)
    assert "##[" not in "".join(quoted)


@pytest.mark.parametrize("provider", SERVICES)
@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_half_a_character_does_not_cost_the_report(ask, service, provider, form):
    service.answer = reply_of(provider, "Cut short \ud83d")
    result = ask(provider, form=form)
    assert result.status == 0, str(result)
    assert "Cut short" in result.stdout
