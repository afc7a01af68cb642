import pytest


def quality(project, *arguments):
    return project.gaze("quality", "--format=json", *arguments).json


def coverage_by_function(document):
    return {f["target_function"]["function"]: f["contract_coverage"] for f in document["functions"]}


@pytest.mark.parametrize(("mode", "evidence"), [((), "inferred"), (("--prove",), "proved")])
def test_coverage_is_pooled_over_tests_and_counts_untested_functions(shop, mode, evidence):
    document = quality(shop, *mode)
    pairs = {
        report["test_function"]: (
            report["target_function"]["function"],
            report["contract_coverage"]["percentage"],
            report["over_specification"]["count"],
        )
        for report in document["quality_reports"]
    }
    assert pairs == {
        "test_total": ("total", 100, 0),
        "test_log": ("total", 100, 1),
        "test_ignored": ("ignored", 0, 0),
    }
    summary = document["quality_summary"]
    assert (summary["average_contract_coverage"], summary["evidence"]) == (33.33, evidence)
    assert (summary["total_tests"], summary["skipped_test_names"]) == (3, ["test_later"])
    assert summary["worst_coverage_tests"][0]["test_function"] == "test_ignored"


def test_no_effects_nothing_contractual_and_no_tests_are_told_apart(shop):
    found = coverage_by_function(quality(shop))
    assert {name: (each["percentage"], each["reason"]) for name, each in found.items()} == {
        "total": (100, None),
        "ignored": (0, None),
        "untested": (0, "no_test_coverage"),
        "idle": (None, "no_effects_detected"),
        "note": (None, "no_contractual_effects"),
    }
    assert found["untested"]["gap_hints"][0].startswith("write a test that calls untested")
    assert [effect["type"] for effect in found["ignored"]["discarded_returns"]] == ["ReturnValue"]


def test_a_target_keeps_only_its_tests_with_their_unmapped_assertions(shop):
    (report,) = quality(shop, "--target=ignored")["quality_reports"]
    (unmapped,) = report["unmapped_assertions"]
    assert unmapped["assertion_location"] == "test_shop.py:15"
    assert unmapped["unmapped_reason"]


def test_private_functions_count_on_request(shop):
    assert coverage_by_function(quality(shop, "--include-unexported"))["_next"]["percentage"] == 100


def test_a_limit_of_zero_is_off_and_says_so(shop):
    result = shop.gaze("quality", "--max-over-specification=0")
    assert result.status == 0
    assert "[gate-off]" in result.stderr


def test_only_its_own_gates_apply(shop):
    shop.write({".gaze.yaml": "gates: {max_crapload: 0, min_contract_coverage: 50}"})
    result = shop.gaze("quality", "--format=json")
    assert result.status == 1
    assert [gate["name"] for gate in result.json["gates"]] == ["min_contract_coverage"]


def test_the_text_fits_a_screen_and_says_what_to_do(shop):
    text = shop.gaze("quality").stdout
    for expected in ("33.3%", "new test:", "lacks:", "instead:", "test_shop.py:15"):
        assert expected in text
    assert len(text.splitlines()) <= 40
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("command", ["quality", "analyze"])
def test_a_file_name_cannot_command_the_terminal(shop, command):
    shop.write({"a\x1b[2J.py": "def wipe():\n    return 1\n"})
    text = shop.gaze(command, "-v").stdout
    assert "a\\x1b[2J.py" in text
    assert "\x1b" not in text
