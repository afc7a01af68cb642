import pytest
from support import Link, git, write_files

from gaze.model.errors import GazeError
from gaze.project.discovery import open_project

SHOP = {"src/shop/__init__.py": "", "src/shop/cart.py": "", "tests/test_cart.py": ""}


def files_of(project, *paths):
    found = open_project([str(project.root / path) for path in paths or ["."]])
    return set(found.files) - {"pyproject.toml"}


def test_no_argument_means_the_whole_project_from_any_folder(make_project, monkeypatch):
    project = make_project(SHOP)
    monkeypatch.chdir(project.root / "src/shop")
    found = open_project()
    assert (found.root, found.targets) == (project.root, ())
    assert found.files == ("pyproject.toml", *SHOP)


@pytest.mark.parametrize(
    ("argument", "target"),
    [
        ("./...", "."),
        ("./src/shop/...", "src/shop"),
        ("src/shop/", "src/shop"),
        ("tests/../src/shop/cart.py", "src/shop/cart.py"),
    ],
)
def test_paths_become_targets_from_the_root(make_project, monkeypatch, argument, target):
    monkeypatch.chdir(make_project(SHOP).root)
    assert open_project([argument]).targets == (target,)


def test_the_root_is_found_from_the_path_not_the_working_directory(make_project, monkeypatch):
    outer = make_project({"examples/shop/pyproject.toml": "", "examples/shop/shop.py": ""})
    monkeypatch.chdir(outer.root)
    assert open_project(["examples/shop"]).root == outer.root / "examples/shop"
    assert open_project(["examples/shop", "."]).root == outer.root


@pytest.mark.parametrize("marker", [".gaze.yaml", "setup.py", "tox.ini", "go.mod", ".git/HEAD"])
def test_a_marker_makes_a_root(make_project, marker):
    project = make_project({marker: "", "deep/er/code.py": ""}, bare=True)
    assert open_project([str(project.root / "deep/er")]).root == project.root


def test_a_module_named_setup_or_a_pytest_ini_among_the_tests_makes_no_root(make_project):
    project = make_project({**SHOP, "src/shop/setup.py": "", "tests/pytest.ini": ""})
    assert open_project([str(project.root / "src/shop")]).root == project.root
    assert open_project([str(project.root / "tests")]).root == project.root


def test_without_a_marker_the_root_is_above_the_packages(make_project, monkeypatch, tmp_path):
    project = make_project({**SHOP, "lib/extra.py": "", "../.git/HEAD": ""}, bare=True)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert open_project(["project/src/shop/cart.py"]).root == project.root
    assert open_project(["project/lib/extra.py"]).root == project.root


def test_a_missing_path_is_named(make_project):
    with pytest.raises(GazeError, match=r"nowhere\.py does not exist"):
        files_of(make_project({}), "nowhere.py")


def test_paths_in_two_projects_are_refused(make_project):
    roots = [str(make_project({}, folder).root) for folder in ("one", "two")]
    with pytest.raises(GazeError, match=r"two projects.*once for each"):
        open_project(roots)


def test_installed_built_and_vendored_files_are_not_the_projects(make_project):
    foreign = [
        *("anything/pyvenv.cfg", "anything/lib/a.py", "conda/conda-meta/history", "conda/a.py"),
        *(".tox/py/a.py", "web/node_modules/a.js", "vendor/a/a.go", "pkg/_vendor/six.py"),
        *("build/lib/pkg/a.py", "dist/pkg.whl", "pkg.egg-info/PKG-INFO", "pkg/__pycache__/a.pyc"),
        *(
            "lib/vendor/six.py",
            "lib/vendor/six.LICENSE",
            "app/vendor/a/a.py",
            "app/vendor/a/COPYING",
        ),
    ]
    project = make_project(dict.fromkeys([*foreign, "pkg/a.py", ".coveragerc"], ""))
    assert files_of(project) == {"pkg/a.py", ".coveragerc"}


def test_real_code_under_the_names_of_output_folders_is_kept(make_project):
    code = {"build/__init__.py", "env/__init__.py", "dist/dist.go", "src/ns/build/steps.py"}
    code |= {"vendor/apps.py", "shop/vendor/payout.py", "shop/vendor/license.py", "_build/a.py"}
    code |= {"api/vendor/payout.go", "web/go.mod", "web/build/ci/run.go"}
    assert files_of(make_project(dict.fromkeys(code, ""), "dist/checkout")) == code


def test_the_nearest_gitignore_decides(make_project):
    project = make_project(
        {
            ".gitignore": b"\xef\xbb\xbf*.gen.py\r\n/local/\r\n!\r\nbad\\\r\n",
            "pkg/.gitignore": "!keep.gen.py\n/secret.py\n",
            **dict.fromkeys(["a.gen.py", "local/a.py", "pkg/b.gen.py", "pkg/secret.py"], ""),
            **dict.fromkeys(["pkg/keep.gen.py", "pkg/local/a.py", "secret.py"], ""),
        }
    )
    python = {file for file in files_of(project) if file.endswith(".py")}
    assert python == {"pkg/keep.gen.py", "pkg/local/a.py", "secret.py"}


@pytest.mark.parametrize(("folder", "kept"), [("libs", {"a.py"}), ("dist", {"a.py", "a.log"})])
def test_an_enclosing_repositorys_rules_hold_unless_they_ignore_the_project(
    make_project, tmp_path, folder, kept
):
    write_files(tmp_path, {".gitignore": "*.log\ndist/\n"})
    git(tmp_path, "init")
    assert files_of(make_project({"a.py": "", "a.log": ""}, f"{folder}/shop")) == kept


def test_what_git_tracks_is_not_ignored(make_project, tmp_path, monkeypatch):
    tracked = {" é.gen.py", "lib/deep/a.py", "inner/b.gen.py"}
    ignored = {"a.gen.py", "lib/b.py", "lib/deep/kept.py", "lib/de/a.py"}
    project = make_project(dict.fromkeys(tracked | ignored, ""))
    write_files(tmp_path, {".gitignore": "*.gen.py\nlib/\n!kept.py\n"})
    for repository, files in (
        (tmp_path, ["project/ é.gen.py", "project/lib/deep/a.py"]),
        (project.root / "inner", ["b.gen.py"]),
    ):
        git(repository, "init")
        git(repository, "add", "--force", *files)
    assert files_of(project) == tracked
    monkeypatch.setenv("PATH", "")
    assert files_of(project) == tracked | ignored


def test_what_the_user_names_is_listed_even_if_ignored(make_project):
    project = make_project({".gitignore": "gen/\nb.py\n", "gen/a.py": "", "b.py": ""})
    assert files_of(project, "gen", "b.py") == {".gitignore", "gen/a.py", "b.py"}


def test_code_behind_a_link_is_said_not_to_be_measured(make_project):
    outside = {"../shared/tax.py": "def tax():\n    return 1\n", "../data/a.csv": ""}
    told = {"tax.py": "../shared/tax.py", "shared": "../shared"}
    quiet = {"data": "../data", "alias.py": "pkg/a.py", "pkg2": "pkg", "old.py": "tax.py"}
    links = {name: Link(target) for name, target in (told | quiet).items()}
    own = {"pkg/a.py": "def a():\n    return 1\n", ".gaze.yaml": "paths.exclude: [old]"}
    project = make_project({**outside, **links, **own})
    for command in (["check", "--static"], ["mutate", "--estimate"]):
        notes = project.gaze(*command, "--format=json").json["diagnostics"]
        assert {note["file"] for note in notes if note["code"] == "linked-source"} == set(told)


def test_looping_and_dangling_links_are_passed_over(make_project):
    links = {"pkg/loop": Link(".."), "self.py": Link("self.py"), "gone.py": Link("nowhere")}
    assert files_of(make_project({"pkg/a.py": "", **links})) == {"pkg/a.py"}


def test_settings_of_another_root_are_said_not_to_apply(make_project, tmp_path):
    write_files(tmp_path, {".git/HEAD": "", ".gaze.yaml": ""})
    project = make_project({"inner/.gaze.yml": ""})
    notes = open_project([str(project.root)]).diagnostics
    assert [note.message.split()[0] for note in notes] == ["inner/.gaze.yml", "../.gaze.yaml"]
