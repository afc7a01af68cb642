import json
import re
import shlex
from dataclasses import replace
from importlib.metadata import PathDistribution

import pytest
import yaml
from support import Link

from gaze import __version__
from gaze.cli.main import cli
from gaze.extras.assist import workflow
from gaze.extras.assist.agent_files import agent_files
from gaze.extras.assist.install import install

USERS = ".opencode/agents/gaze-reporter.md"
GAZES = ".opencode/agents/gaze-test-generator.md"
# The fields of each tool's documentation that are of use here: those required, and the others.
FIELDS = {
    ".opencode/agents": ({"description"}, {"mode", "permission"}),
    ".opencode/commands": ({"description"}, {"agent", "subtask"}),
    ".claude/agents": ({"name", "description"}, {"tools"}),
    ".claude/commands": (
        {"description"},
        {"argument-hint", "disable-model-invocation", "context", "agent"},
    ),
}


@pytest.fixture
def project(make_project):
    return make_project({})


def outcomes(result):
    assert result.status == 0, str(result)
    return {path: outcome for outcome, path in re.findall(r"(?m)^(\w+) +(\.\S+)", result.stdout)}


def test_eight_files_are_written_at_the_root_from_any_folder(make_project):
    project = make_project({"src/shop.py": ""})
    created = outcomes(project.gaze("init", cwd="src"))
    assert list(created.values()) == ["created"] * 8
    assert set(project.snapshot()) == {*created, "pyproject.toml", "src/shop.py"}
    assert {path.split("/")[1] for path in created} == {"agents", "commands", "references"}


def test_gazepy_writes_the_same_files(command, project):
    command(project, "gaze init")
    assert list(outcomes(command(project, "gazepy init")).values()) == ["unchanged"] * 8


@pytest.mark.parametrize("agent", ["opencode", "claude"])
def test_the_files_are_in_the_agents_format_and_refer_to_each_other(command, project, agent):
    for path in outcomes(command(project, "gaze init --agent", agent)):
        text, folder = (project.root / path).read_text(), path.rpartition("/")[0]
        assert all((project.root / each).exists() for each in re.findall(r"`(\.\w+/\S*)`", text))
        assert "{{" not in text
        if folder.endswith("references"):
            continue
        opening, header, body = text.split("---\n", 2)
        fields, (required, optional) = yaml.safe_load(header), FIELDS[folder]
        assert opening == ""
        assert required <= set(fields) <= required | optional
        assert ("$ARGUMENTS" in body) == ("command" in folder)
        # In a command, both tools would replace these by an argument, a file or a shell's output.
        assert not re.search(r"\$\d|!`|\s@", body)
        for name in filter(None, map(fields.get, ("agent", "name"))):
            assert (project.root / f".{agent}/agents/{name}.md").exists()


def test_gaze_accepts_every_command_that_the_agents_are_told_to_run():
    text = "\n".join(file.text for file in agent_files("opencode"))
    lines = re.findall(r"(?m)(?:`|^    )gaze ([^`\n]+)", text)
    assert len(lines) > 5
    for name, *arguments in map(shlex.split, lines):
        assert cli.get_command(None, name).make_context(name, arguments).params


def test_edits_are_kept_or_backed_up(command, project):
    command(project, "gaze init")
    original = project.snapshot()
    for edit in (b"first", b"second"):
        project.write({USERS: edit, GAZES: edit})
        found = outcomes(command(project, "gaze init"))
        assert (found[USERS], found[GAZES]) == ("kept", "updated")
    backups = {f"{GAZES}.bak": b"first", f"{GAZES}.bak2": b"second"}
    assert project.snapshot() == {**original, USERS: b"second", **backups}


def test_force_replaces_edits(command, project):
    command(project, "gaze init")
    original = project.snapshot()
    project.write({USERS: "mine", GAZES: "mine"})
    command(project, "gaze init --force")
    assert project.snapshot() == original


def test_an_earlier_versions_files_need_no_backup(command, project):
    earlier = [file._replace(text="Earlier.\n") for file in agent_files("opencode")]
    list(install(project.root, earlier, force=False))
    found = outcomes(command(project, "gaze init"))
    assert sorted(found.values()) == ["kept"] * 3 + ["updated"] * 5
    assert not list(project.root.rglob("*.bak"))


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_line_endings_and_a_byte_order_mark_are_no_edit(command, project, mark):
    paths = outcomes(command(project, "gaze init"))
    files = project.snapshot()
    project.write({path: mark + files[path].replace(b"\n", b"\r\n") for path in paths})
    assert set(outcomes(command(project, "gaze init")).values()) == {"unchanged"}


def test_a_command_under_the_other_spelling_is_not_hidden(command, make_project):
    project = make_project({".opencode/command/gaze.md": "mine"})
    assert outcomes(command(project, "gaze init"))[".opencode/command/gaze.md"] == "kept"
    assert not (project.root / ".opencode/commands/gaze.md").exists()


@pytest.mark.parametrize(("flags", "outcome"), [([], "kept"), (["--force"], "updated")])
def test_a_link_is_not_written_through(command, make_project, flags, outcome):
    project = make_project({"notes.md": "mine", GAZES: Link("../../notes.md")})
    assert outcomes(command(project, "gaze init", *flags))[GAZES] == outcome
    assert (project.root / "notes.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({".opencode": "a file"}, "is not a folder"),
        ({".opencode/references/example-report.md/x": ""}, "is not a file"),
        ({".opencode/references": Link("../../scratch")}, "leads out of the project"),
    ],
)
def test_nothing_is_written_if_something_is_in_the_way(command, make_project, files, message):
    project = make_project(files)
    before = project.snapshot()
    result = command(project, "gaze init --force")
    assert (result.status, project.snapshot()) == (2, before)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("origin", "requirement"),
    [
        (None, f"gaze-contracts=={__version__}"),
        (
            {"url": "https://git.test/gaze", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "git+https://git.test/gaze@abc",
        ),
        ({"url": "file:///gaze", "dir_info": {}}, "${{ vars.GAZE_REQUIREMENT }}"),
    ],
)
def test_the_workflow_installs_this_gaze_and_stays_the_users(
    command, make_project, monkeypatch, tmp_path, origin, requirement
):
    if origin:
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(workflow, "distribution", lambda _: PathDistribution(tmp_path))
    project = make_project({".git/HEAD": "", "api/go.mod": "module api\n"}, bare=True)
    inner, path = (
        replace(project, root=project.root / "api"),
        ".github/workflows/gaze-ai-report.yml",
    )
    result = command(inner, "gaze init --ci")
    job = yaml.safe_load((project.root / path).read_text())["jobs"]["gaze"]
    *_, go, install, report = job["steps"]
    assert (inner.root / ".opencode/commands/gaze.md").exists()
    assert job["defaults"]["run"]["working-directory"] == "api"
    assert go["with"] == {"go-version-file": "api/go.mod"}
    assert install["env"] == {"GAZE_REQUIREMENT": requirement}
    assert ("gh variable set" in result.stdout) == ("vars." in requirement)
    _, name, *arguments = report["run"].split()
    assert cli.get_command(None, name).make_context(name, arguments).params["prove"]
    project.write({path: "mine"})
    assert outcomes(command(inner, "gaze init --ci"))[path] == "kept"
