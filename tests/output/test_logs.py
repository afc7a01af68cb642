"""A CI log is read by a program too."""

import json
import re

PROJECT = {
    "shop.py": """
        def label(count):
            return count + 1, "##[error]a ::error::b"
    """,
    "test_shop.py": """
        from shop import label

        def test_label():
            label(1)
    """,
}


def test_the_source_cannot_pass_for_a_command_of_the_runner(make_project):
    project = make_project(PROJECT)
    as_json = project.gaze("mutate", "--format=json", "--mutagens=arithmetic")
    as_text = project.gaze("view")
    assert "##[error]a" in json.loads(as_json.stdout)["mutants"][0]["diff"]
    assert "## [error]a : :error::b" in as_text.stdout
    assert not re.search(r"##\[|^\s*::", as_json.stdout + as_text.stdout, re.MULTILINE)


def test_stored_results_are_viewed_against_their_own_project(make_project):
    measured, other = make_project(PROJECT), make_project({"other.py": ""}, "other")
    measured.check()
    viewed = other.gaze("view", measured.root / ".gaze/results/check.json", "--format=github")
    assert "shop.py" in viewed.stdout
    assert "stale-results" not in viewed.stderr


def test_a_markdown_report_is_not_read_as_documentation(make_project):
    project = make_project({**PROJECT, "README.md": "# Shop"})
    project.write({"report.md": project.gaze("check", "--static", "--format=markdown").stdout})
    assert [document["path"] for document in project.gaze("docscan").json["documents"]] == [
        "README.md"
    ]
