"""Each format of one real check and one real mutation run, on Python and Go together."""

import json
from collections import Counter
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
from findings import UNCHECKED, effect, function, report
from formats.sample import (
    FILES,
    LABEL_LINE,
    MARKUP,
    ODD_FILE,
    ODD_TEST,
    Page,
    annotations,
    read_all,
    write_options,
)

from gaze.report.ci.line_hashes import line_hashes
from gaze.report.request import Request, sheet_of

GAPS = {
    ("unchecked", ODD_FILE, 2),
    ("unchecked", "door/door.go", 5),
    ("not-run", "shop.py", 6),
}
MISSED_MUTANTS = {
    ("survived", ODD_FILE, 2),
    ("survived", "door/door.go", 5),
    ("not-covered", "shop.py", 6),
}
FOUND = {"check": GAPS, "mutate": MISSED_MUTANTS}
# The test's id for a check, and the line of source for a mutant.
QUOTED = {"check": ODD_TEST, "mutate": LABEL_LINE.strip()}


def sarif_place(result):
    place = result["locations"][0]["physicalLocation"]
    return unquote(place["artifactLocation"]["uri"]), place["region"]["startLine"]


def test_sarif_meets_its_schema(runs, command, sarif_schema):
    document = runs[command].json("sarif")
    assert document["$schema"] == sarif_schema["id"]
    jsonschema.validate(document, sarif_schema)


def test_sarif_places_findings_from_the_top_of_the_repository(runs, command):
    (run,) = runs[command].json("sarif")["runs"]
    results, rules = run["results"], run["tool"]["driver"]["rules"]
    assert {(each["ruleId"], *sarif_place(each)) for each in results} == {
        (rule, f"service/{file}", line) for rule, file, line in FOUND[command]
    }
    assert all(rules[each["ruleIndex"]]["id"] == each["ruleId"] for each in results)
    for name in ("gaze/v1", "primaryLocationLineHash"):
        assert len({each["partialFingerprints"][name] for each in results}) == len(results)
    (invocation,) = run["invocations"]
    assert invocation["executionSuccessful"]
    assert "Gate failed" in invocation["toolExecutionNotifications"][-1]["message"]["text"]


def test_sarif_makes_no_link_or_placeholder_of_the_users_text(runs, command):
    texts = [each["message"]["text"] for each in runs[command].json("sarif")["runs"][0]["results"]]
    assert not any("](" in text for text in texts)
    # SARIF's braces follow the rules of str.format.
    assert any(QUOTED[command].replace("](", "] (") in text.format() for text in texts)


def test_sarif_has_the_hash_that_github_computes_for_the_line(runs):
    results = runs["check"].json("sarif")["runs"][0]["results"]
    [found] = [each for each in results if each["ruleId"] == "not-run"]
    hashes = line_hashes(FILES["shop.py"].decode("utf-8-sig").replace("\r", ""))
    assert found["partialFingerprints"]["primaryLocationLineHash"] == hashes[5]
    assert line_hashes("") == ["c129715d7a2bc9a3:1"]  # GitHub's value for the end of any file.
    assert line_hashes("\tx = 1\n" * 40)[:2] == line_hashes("x=1\n" * 50)[:2]


def test_sarif_keeps_to_what_github_takes(tmp_path):
    many = report(function(*(effect(UNCHECKED, target=f"self.n{n}") for n in range(5001))))
    request = Request(sheet_of(many), lambda: tmp_path)
    assert len(json.loads(request.render("sarif"))["runs"][0]["results"]) == 5000
    assert "findings-left-out" in {note.code for note in request.notes}


def test_gitlab_gets_each_finding_once_from_the_top_of_the_repository(runs, command):
    issues = runs[command].json("gitlab")
    assert {
        (each["check_name"], each["location"]["path"], each["location"]["lines"]["begin"])
        for each in issues
    } == {(rule, f"service/{file}", line) for rule, file, line in FOUND[command]}
    assert len({each["fingerprint"] for each in issues}) == len(issues)
    assert {each["severity"] for each in issues} == {"major"}
    assert any(QUOTED[command] in each["description"] for each in issues)


def test_annotations_give_the_score_the_gate_and_each_finding(runs, command):
    score, gate, *findings = annotations(runs[command].result.stdout)
    assert score.level == "notice"
    assert (gate.level, gate.message) == ("error", runs[command].json()["gates"][0]["message"])
    assert {(each.properties["file"], int(each.properties["line"])) for each in findings} == {
        (f"service/{file}", line) for _, file, line in FOUND[command]
    }
    assert any(QUOTED[command] in each.message for each in findings)


def test_markdown_shows_the_users_text_as_text(runs, command):
    page = Page(runs[command].written["markdown"])
    assert "Gate FAILED" in page.text
    assert QUOTED[command] in page.text
    assert "(*Door).Fits" in page.text
    assert all(f"{file}:{line}" in page.text for _, file, line in FOUND[command])
    assert not {"a", "b", "i", "em", "del"} & set(page.tags)


def test_the_step_summary_is_the_markdown(runs, command):
    assert runs[command].summary == runs[command].written["markdown"]


def test_junit_has_a_case_for_each_gate_and_each_effect_or_mutant(runs, command):
    root = ElementTree.fromstring(runs[command].written["junit"])
    summary = runs[command].json()["summary"]
    judged = summary["total"] if command == "mutate" else sum(summary["verdict_counts"].values())
    assert len(root.findall("testsuite/testcase")) == judged + 1
    for element in (root, *root):
        counted = [len(element.findall(f".//{tag}")) for tag in ("testcase", "failure", "error")]
        assert [int(element.get(key)) for key in ("tests", "failures", "errors")] == counted
    failed = {(f.get("type"), suite.get("name")) for suite in root for f in suite.iter("failure")}
    assert failed == {("failed", "gates"), *((rule, file) for rule, file, _ in FOUND[command])}
    assert any(QUOTED[command] in failure.text for failure in root.iter("failure"))


def test_stryker_meets_its_schema(runs, command, stryker_schema):
    jsonschema.validate(runs[command].json("stryker"), stryker_schema)


def test_stryker_holds_the_sources_and_the_tests_that_it_names(runs, command):
    report = runs[command].json("stryker")
    files = report["files"]
    assert {name: file["language"] for name, file in files.items()} == {
        ODD_FILE: "python",
        "shop.py": "python",
        "door/door.go": "go",
    }
    assert files[ODD_FILE]["source"] == FILES[ODD_FILE]
    assert files["shop.py"]["source"] == FILES["shop.py"].decode("utf-8-sig").replace("\r", "")
    mutants = [mutant for file in files.values() for mutant in file["mutants"]]
    named = {test for m in mutants for test in (*m.get("killedBy", ()), *m.get("coveredBy", ()))}
    listed = {test["id"] for file in report["testFiles"].values() for test in file["tests"]}
    assert "test_shop.py::test_free" in named
    assert listed == named
    assert len({mutant["id"] for mutant in mutants}) == len(mutants)


def test_strykers_statuses_are_the_reports(runs):
    def counts(command):
        files = runs[command].json("stryker")["files"].values()
        return Counter(mutant["status"] for file in files for mutant in file["mutants"])

    summary = runs["mutate"].json()["summary"]
    assert counts("check") == {"Killed": 1, "Survived": 2, "NoCoverage": 1}
    assert counts("mutate") == {
        "Killed": summary["killed"],
        "Survived": summary["survived"],
        "NoCoverage": summary["not_covered"],
    }


def test_strykers_replacement_at_its_columns_is_the_mutants_edit(runs):
    files = runs["mutate"].json("stryker")["files"]
    for mutant in runs["mutate"].json()["mutants"]:
        file = files[mutant["file"]]
        (shown,) = (each for each in file["mutants"] if each["id"] == mutant["id"])
        start, end = shown["location"]["start"], shown["location"]["end"]
        units = file["source"].split("\n")[start["line"] - 1].encode("utf-16-le")
        before, after = units[: 2 * start["column"] - 2], units[2 * end["column"] - 2 :]
        edited = before.decode("utf-16-le") + shown["replacement"] + after.decode("utf-16-le")
        assert f"+{edited}" in mutant["diff"].splitlines()


def test_markup_in_source_is_kept_in_the_text_and_escaped_in_the_page(runs):
    assert MARKUP in runs["mutate"].written["text"]
    assert "<b>[a]" not in runs["mutate"].written["html"]


def test_stored_results_give_the_same_reports(sample, runs, command, tmp_path):
    stored = f".gaze/results/{command}.json"
    result = sample.gaze("view", stored, "--top=0", *write_options(tmp_path))
    assert result.status == 0, str(result)
    assert read_all(tmp_path) == runs[command].written


def test_a_saved_report_is_not_shown_on_source_that_changed_or_is_gone(runs, command, make_project):
    other = "def other():\n    pass\n" * 5
    project = make_project({"saved.json": runs[command].written["json"], "shop.py": other})
    result = project.gaze("view", "saved.json", "--format=stryker")
    assert "and 2 more is left out" in result.stderr
    for name, whole in runs[command].json("stryker")["files"].items():
        shown = result.json["files"][name]
        assert "other" not in shown["source"]
        assert [m["id"] for m in shown["mutants"]] == [m["id"] for m in whole["mutants"]]
        last = max(mutant["location"]["end"]["line"] for mutant in shown["mutants"])
        assert len(shown["source"].split("\n")) >= last
