import re

import pytest

from gaze.model.errors import GazeError
from gaze.model.settings import Settings
from gaze.project.settings import load_settings, override


@pytest.fixture
def load(make_project):
    return lambda files: load_settings(make_project(files).root)


def test_each_source_overrides_the_one_before_key_by_key(load, monkeypatch):
    monkeypatch.setenv("GAZE_GATES_MAX_CRAPLOAD", "3")
    monkeypatch.setenv("GAZE_RUN_JOBS", "3")
    loaded = load(
        {
            "pyproject.toml": """
                [tool.gaze]
                run = {jobs = 1, runner = "plain"}
                gates = {max-crapload = 1, max-gaze-crapload = 1}
            """,
            ".gaze.yaml": "{run: {jobs: 2}, gates: {max_crapload: 2, max_gaze_crapload: 2}}",
        }
    )
    settings = override(loaded, {"run.jobs": 4, "run.runner": None})
    assert settings.run.runner == "plain"
    assert settings.gates.max_gaze_crapload == 2
    assert settings.gates.max_crapload == 3
    assert settings.run.jobs == 4


def test_a_flag_of_zero_is_given():
    assert override(Settings(), {"gates.max_crapload": 0}).gates.max_crapload == 0


def test_a_named_file_replaces_the_projects_own(make_project):
    root = make_project({".gaze.yaml": "run: {jobs: 2}", "ci.yml": "run: {runner: plain}"}).root
    run = load_settings(root, root / "ci.yml").run
    assert (run.jobs, run.runner) == (None, "plain")
    with pytest.raises(GazeError, match=r"Cannot read .*absent\.yml"):
        load_settings(root, root / "absent.yml")


def test_variables_are_read_by_the_type_of_their_key(load, monkeypatch):
    monkeypatch.setenv("GAZE_RUN_SKIP_FAILING", "true")
    monkeypatch.setenv("GAZE_RUN_PYTHON", "3.12")
    monkeypatch.setenv("GAZE_RUN_TEST_ARGS", "-k 'not slow'")
    monkeypatch.setenv("GAZE_PATHS_EXCLUDE", r"_pb2\.py$")
    monkeypatch.setenv("GAZE_RUN_JOBS", "")
    monkeypatch.setenv("GAZE_OF_ANOTHER_TOOL", "x")
    settings = load({})
    assert (settings.run.skip_failing, settings.run.python) == (True, "3.12")
    assert (settings.run.test_args, settings.run.jobs) == (("-k", "not slow"), None)
    assert settings.paths.exclude == (r"_pb2\.py$",)


def test_a_bad_variable_is_named(load, monkeypatch):
    monkeypatch.setenv("GAZE_RUN_JOBS", "many")
    with pytest.raises(GazeError, match=r"GAZE_RUN_JOBS.*'many'.*whole number"):
        load({})


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n", "run:\n", "paths:\n  exclude:\n"])
def test_empty_files_and_sections_give_the_defaults(load, text):
    assert load({".gaze.yaml": text}) == Settings()


@pytest.mark.parametrize(
    ("file", "text"),
    [(".gaze.yaml", "run:\r\n  jobs: 2\r\n"), ("pyproject.toml", "[tool.gaze.run]\r\njobs=2\r\n")],
)
def test_a_file_saved_on_windows_reads_the_same(load, file, text):
    assert load({file: text.encode("utf-8-sig")}).run.jobs == 2


@pytest.mark.parametrize(("text", "seconds"), [("45", 45), ("1m30s", 90), ("500ms", 0.5)])
def test_durations_become_seconds(load, text, seconds):
    settings = load({".gaze.yaml": f"classification: {{doc_scan: {{timeout: {text}}}}}"})
    assert settings.classification.doc_scan.timeout == seconds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gates: {max_crapoad: 1}", "Did you mean `gates.max_crapload`?"),
        ("gate: {max_crapload: 1}", "Did you mean `gates`?"),
        ("jobs: 2", "Did you mean `run.jobs`?"),
        ("run: {zzz: 1}", "Use one of: run."),
        ("run: 3", "`run` must be a table of keys"),
        ("- run", "the settings must be a table"),
        ("run: {jobs: two}", "`run.jobs` cannot be 'two'. Expected a whole number."),
        ("run: {jobs: true}", "`run.jobs` cannot be 'true'"),
        ("run: {runner: quick}", "Expected fast or plain"),
        ("run: {test_args: -x}", "Expected a list"),
        ("gates: {min_contract_coverage: 101}", "Expected a number <= 100"),
        ("gates: {min_contract_coverage: .nan}", "cannot be '.nan'"),
        ("run: {jobs: 1}\nrun: {jobs: 2}", "`run` is given twice, on lines 1 and 2"),
        ("gates: {max_crapload: 1, max-crapload: 2}", "`gates.max_crapload` is given twice"),
        ("classification: {thresholds: {incidental: 90}}", "(90) must be below"),
        ("classification: {doc_scan: {timeout: soon}}", "Expected a duration"),
        ("paths: {exclude: ['*.py']}", "'*.py' is not a regular expression"),
        ("run:\n\tjobs: 1", "line 2 is not valid YAML"),
        ("gates: {min_contract_coverage: 1:10}", "cannot be '1:10'"),
        ("gates: {max_crapload: off}", "cannot be 'off'"),
        ("gates: {max_crapload: 1.5}", "cannot be '1.5'"),
        ("gates: {min_contract_coverage: nan}", "cannot be 'nan'"),
        (b"# caf\xe9", "not UTF-8"),
    ],
)
def test_a_mistake_is_reported_with_its_file(load, text, message):
    with pytest.raises(GazeError, match=r"\.gaze\.yaml.*" + re.escape(message)):
        load({".gaze.yaml": text})


def test_a_mistake_in_pyproject_names_that_file(load):
    with pytest.raises(GazeError, match=r"pyproject\.toml: unknown key `run\.job`"):
        load({"pyproject.toml": "[tool.gaze.run]\njob = 2"})


ALIASES = "a0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        (".gaze.yaml", "#" * 1_100_000, "over 1 MB"),
        (".gaze.yaml", "[" * 100_000, "nested too deeply"),
        (".gaze.yaml", ALIASES, "too many values"),
        (".gaze.yaml", "run: &run {jobs: *run}", "nested too deeply"),
        ("pyproject.toml", "a = " + "[" * 100_000, "nested too deeply"),
    ],
    ids=["large", "deep", "aliases", "circular", "deep-toml"],
)
def test_an_absurd_file_is_refused(load, file, text, message):
    with pytest.raises(GazeError, match=message):
        load({file: text})


def test_a_quoted_number_is_a_number(load):
    assert load({".gaze.yaml": "run: {jobs: '2'}"}).run.jobs == 2


@pytest.mark.parametrize("text", ["070", "70.", "+70", "7e1", "'070'"])
def test_a_number_is_decimal(load, text):
    gates = load(
        {".gaze.yml": f"gates: {{min_contract_coverage: {text}, max_crapload: {text}}}"}
    ).gates
    assert (gates.min_contract_coverage, gates.max_crapload) == (70, 70)


def test_the_key_says_what_a_value_means(load):
    text = "run: {python: 3.10, test_args: [-k, no, --seed, 010, 2024-13-45, =], cache: No}"
    run = load({".gaze.yaml": text}).run
    assert (run.python, run.cache) == ("3.10", False)
    assert run.test_args == ("-k", "no", "--seed", "010", "2024-13-45", "=")


def test_anchors_and_merges_are_followed(load):
    text = "paths: {exclude: &logs [log], <<: {not_copied: *logs}}"
    assert load({".gaze.yaml": text}).paths.not_copied == ("log",)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("gaze.yaml", "gates:\n  max_crapload: 1"),
        ("Gaze.yml", "min-contract-coverage: 80"),
        (".gaze.yaml.txt", "gates.max_crapload: 1"),
        (".gaze.toml", "[gates]\nmax_crapload = 1"),
        (".gazerc", '{"gates": {}}'),
        ("setup.cfg", "[tool:gaze]\nmax_crapload = 1"),
        ("pyproject.toml", "[gaze.gates]\nmax_crapload = 1"),
    ],
)
def test_settings_under_a_name_that_is_not_read_are_refused(load, file, text):
    with pytest.raises(GazeError, match=re.escape(file) + ".* read"):
        load({file: text})


def test_a_namesake_that_holds_no_settings_or_is_named_is_let_be(make_project):
    root = make_project({"gaze.json": '{"pupil": 3}'}).root
    assert load_settings(root) == Settings()
    (root / "gaze.yaml").write_text("run: {jobs: 2}")
    assert load_settings(root, root / "gaze.yaml").run.jobs == 2


@pytest.mark.parametrize("variable", ["GAZE_MAX_CRAPLOAD", "GAZE_GATE_MAX_CRAPLOAD"])
def test_a_misspelt_variable_is_refused(load, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    with pytest.raises(GazeError, match="Did you mean GAZE_GATES_MAX_CRAPLOAD"):
        load({})
