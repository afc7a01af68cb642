"""The files that teach a coding agent to use Gaze, as each agent wants them."""

from importlib import resources
from typing import NamedTuple

import yaml

Fields = dict[str, object]

_READ_ONLY: Fields = {"mode": "subagent", "permission": {"edit": "deny", "webfetch": "deny"}}
_READING_TOOLS: Fields = {"tools": "Read, Grep, Glob, Bash"}


class AgentFile(NamedTuple):
    paths: tuple[str, ...]
    """From the project root. The agent reads any of them; a new file goes to the first."""
    text: str
    is_users: bool
    """Meant to be edited, and so left alone once it exists."""


class _Source(NamedTuple):
    kind: str
    name: str
    is_users: bool = False
    description: str = ""
    opencode: Fields | None = None
    claude: Fields | None = None


_SOURCES = (
    _Source(
        "agent",
        "gaze-reporter",
        is_users=True,
        description="Runs Gaze and explains the project's risk and test quality. Changes nothing.",
        opencode=_READ_ONLY,
        claude=_READING_TOOLS,
    ),
    _Source(
        "agent",
        "reviewer-testing",
        is_users=True,
        description="Reviews test architecture, coverage strategy, assertion depth and isolation "
        "from Gaze's figures. Changes nothing.",
        opencode=_READ_ONLY,
        claude=_READING_TOOLS,
    ),
    _Source(
        "agent",
        "gaze-test-generator",
        description="Writes a test for a gap that Gaze found, and keeps it only if Gaze proves "
        "the gap closed.",
        opencode={"mode": "subagent"},
        claude={"tools": "Read, Grep, Glob, Bash, Edit, Write"},
    ),
    _Source(
        "command",
        "gaze",
        is_users=True,
        description="Report on the tests with Gaze, or close the gaps that it finds.",
        claude={"argument-hint": "[crap|quality|fix] [PATH]"},
    ),
    _Source(
        "command",
        "gaze-fix",
        description="Write tests that close the gaps that Gaze finds, and prove each one.",
        claude={"argument-hint": "[PATH] [how many]", "disable-model-invocation": True},
    ),
    _Source(
        "command",
        "speckit.testreview",
        description="Judge whether tests can be written from a spec. Only reads.",
        opencode={"agent": "reviewer-testing", "subtask": True},
        claude={"argument-hint": "[SPEC]", "context": "fork", "agent": "reviewer-testing"},
    ),
    _Source("reference", "doc-scoring-model"),
    _Source("reference", "example-report"),
)

_FOLDERS: dict[str, dict[str, tuple[str, ...]]] = {
    "opencode": {
        "agent": ("agents", "agent"),
        "command": ("commands", "command"),
        "reference": ("references",),
    },
    "claude": {"agent": ("agents",), "command": ("commands",), "reference": ("references",)},
}


def agent_files(agent: str) -> list[AgentFile]:
    """For `opencode` or `claude`."""
    return [
        AgentFile(
            tuple(f".{agent}/{folder}/{each.name}.md" for folder in _FOLDERS[agent][each.kind]),
            _front_matter(each, agent) + _body(each.name, agent),
            each.is_users,
        )
        for each in _SOURCES
    ]


def _front_matter(source: _Source, agent: str) -> str:
    if not source.description:
        return ""
    # OpenCode names an agent after its file; Claude Code wants to be told.
    fields: Fields = {"name": source.name} if (agent, source.kind) == ("claude", "agent") else {}
    fields["description"] = source.description
    fields |= (source.claude if agent == "claude" else source.opencode) or {}
    return f"---\n{yaml.safe_dump(fields, sort_keys=False, width=1000)}---\n\n"


def _body(name: str, agent: str) -> str:
    text = (resources.files(__package__) / "files" / f"{name}.md").read_text(encoding="utf-8")
    return text.replace("{{home}}", f".{agent}")
