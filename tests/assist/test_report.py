import json
import shutil

import pytest
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt

REPORT = "gaze report --coverprofile=cover.lcov"
GAZEPY = "gazepy report . --coverprofile=cover.lcov"


def validate(command, project, name, document):
    Draft202012Validator(command(project, "gaze schema", name).json).validate(document)


@pytest.mark.parametrize(("flags", "evidence"), [([], "inferred"), (["--prove"], "proved")])
def test_the_figures_come_from_running_the_tests(command, shop, flags, evidence):
    result = shop.gaze("report", "--format=json", "-j1", *flags)
    check = result.json["health"]["check"]
    assert result.status == 0, str(result)
    assert (check["rating"], check["evidence"]) == ("poor", evidence)
    assert check["summary"]["contract_coverage"] == 33.33
    assert [(row["function"], row["crap"]) for row in check["worst_crap"]] == [
        ("grade", 20),
        ("total", 1),
        ("label", 1),
    ]
    assert [(step["function"], step["strategy"]) for step in check["actions"]] == [
        ("grade", "add_tests"),
        ("label", "add_assertions"),
    ]
    assert (check["suite"]["tests"], check["suite"]["without_assertions"]) == (2, 1)
    assert not any(result.json["errors"].values())
    validate(command, shop, "report", result.json)


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_every_part_is_there_without_a_model(command, measured, form):
    result = command(measured, REPORT, f"--format={form}")
    titles = [line.removeprefix("## ") for line in result.stdout.splitlines()]
    assert (result.status, result.stderr) == (0, "")
    assert {
        "Overall health: poor",
        "Worst CRAP scores",
        "Quadrants",
        "Test quality",
        "Classification",
        "Ranked actions",
    } <= set(titles)


@pytest.mark.parametrize("line", [REPORT, "gaze report --stored", GAZEPY])
@pytest.mark.parametrize(
    ("gate", "status"),
    [("--max-crapload=0", 1), ("--max-crapload=1", 0), ("--min-contract-coverage=34", 1)],
)
def test_gates(command, measured, line, gate, status):
    assert command(measured, line, gate).status == status


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--stored --prove", "--stored measures nothing"),
        ("--coverprofile=cover.lcov --prove", "remove one"),
        ("--coverprofile=absent.json", "absent.json"),
        ("--stored absent.json", "absent.json"),
        ("--ai-timeout=5s", "need a provider"),
        ("--ai=none --model=m", "need a provider"),
        ("--ai-timeout=soon", "Expected a duration"),
    ],
)
def test_bad_usage(command, measured, arguments, message):
    result = command(measured, f"gaze report {arguments}")
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_stored_results_of_both_commands(command, shop):
    shop.gaze("mutate", "-j1", "--mutagens=comparison")
    result = command(shop, "gaze report --stored --format=json")
    assert result.json["health"]["check"]["evidence"] == "proved"
    assert result.json["health"]["mutation"]["most_missed"][0]["function"] == "grade"
    assert "without --stored" in result.json["errors"]["crap"]
    assert "Mutation score: 0.0%" in command(shop, "gaze report --stored").stdout
    validate(command, shop, "report", result.json)


def test_stale_results_pass_no_gate(command, shop):
    shop.write({"shop.py": "def total(prices):\n    return 0\n"})
    result = command(shop, "gaze report --stored --max-crapload=5")
    assert result.status == 2
    assert "run gaze check again" in result.stderr


def test_nothing_is_stored(command, shop):
    shutil.rmtree(shop.root / ".gaze")
    result = command(shop, "gaze report --stored")
    assert result.status == 2
    assert "run gaze check or gaze mutate" in result.stderr


def test_go(command, make_project):
    project = make_project(
        {
            "go.mod": "module shop\n\ngo 1.21\n",
            "shop.go": "package shop\n\nfunc Total() int {\n\treturn 1\n}\n",
            "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestNone(t *testing.T) {}\n',
            "cover.out": "mode: set\nshop/shop.go:3.18,5.2 1 0\n",
        },
        bare=True,
    )
    result = command(project, "gaze report --coverprofile=cover.out")
    assert "1. add tests: shop.go:3 Total" in result.stdout, str(result)


def test_markup_in_a_file_name_stays_text(command, shop, programs):
    name = "<b>|*x*`@y.py"
    shop.write({name: "def odd():\n    return 1\n"})
    programs.install("claude", reply="Fine.")
    markdown = command(shop, REPORT, "--format=markdown", "--ai=claude").stdout
    page = MarkdownIt().enable("table").render(markdown)
    assert "<code>&lt;b&gt;|*x*`@y.py:1 odd</code>" in page
    assert "<b>" not in page
    assert "@" not in programs.call["stdin"]
    assert name in str(json.loads(programs.call["stdin"]))


def test_the_flag_outranks_the_environment_and_that_the_file(command, shop, programs, monkeypatch):
    def provider(*flags):
        narrative = command(shop, "gaze report --stored --format=json", *flags).json["narrative"]
        return narrative and narrative["provider"]

    shop.write({".gaze.yaml": "ai:\n  provider: claude\n"})
    assert provider() == "claude"
    monkeypatch.setenv("GAZE_AI_PROVIDER", "gemini")
    assert [provider(), provider("--ai=opencode"), provider("--ai=none")] == [
        "gemini",
        "opencode",
        None,
    ]


def test_gazepy_without_a_provider_prints_json_and_a_tip(command, measured):
    result = command(measured, GAZEPY)
    assert result.status == 0
    assert list(result.json) == ["results", "summary"]
    assert "tip: for a narrative" in result.stderr
    validate(command, measured, "gazepy", result.json)


def test_gazepy_takes_a_model_alone_for_ollamas(command, measured, service, monkeypatch):
    service.answer = 200, {"response": "Test grade.", "done": True}
    monkeypatch.setenv("GAZE_AI_MODEL", "first")
    monkeypatch.setenv("GAZEPY_AI_MODEL", "second")
    assert "  | Test grade." in command(measured, GAZEPY).stdout
    command(measured, GAZEPY, "--model=third")
    assert [body["model"] for _, _, body in service.calls] == ["second", "third"]


def test_gazepy_prints_the_json_when_the_provider_fails(command, measured, programs, monkeypatch):
    monkeypatch.setenv("GAZEPY_AI_PROVIDER", "claude")
    result = command(measured, GAZEPY)
    assert (result.status, len(result.json["results"])) == (2, 3)
    assert "is not on PATH" in result.json["narrative"]["error"]
    validate(command, measured, "gazepy", result.json)
