import pytest
from support import Link

from gaze.languages.python.layout import find_layout
from gaze.model.errors import GazeError
from gaze.project.discovery import open_project

TEST = "def test_it(): ...\n"


@pytest.fixture
def layout_of(make_project):
    def find(files, *paths):
        root = make_project(files).root
        return find_layout(open_project([str(root / path) for path in paths or ["."]]))

    return find


def empty(names):
    return dict.fromkeys(names.split(), "")


@pytest.mark.parametrize(
    ("others", "file", "root", "module"),
    [
        ("", "shop.py", ".", "shop"),
        ("shop/__init__.py", "shop/cart.py", ".", "shop.cart"),
        ("", "src/shop.py", "src", "shop"),
        ("", "src/shop/__init__.py", "src", "shop"),
        ("", "acme/shop/cart.py", ".", "acme.shop.cart"),
        ("src/acme/shop/__init__.py", "src/acme/shop/cart.py", "src", "acme.shop.cart"),
        ("backend/shop/__init__.py", "backend/shop/cart.py", "backend", "shop.cart"),
        ("src/__init__.py", "src/shop.py", ".", "src.shop"),
        ("src/__init__.py", "src/shop.py", "src", "shop"),
        ("", "src/shop.py", ".", "src.shop"),
        ("__init__.py", "shop.py", ".", "shop"),
        ("libs/a/pyproject.toml", "libs/a/src/shop.py", "libs/a/src", "shop"),
        ("site/manage.py site/shop/__init__.py", "site/shop/models.py", "site", "shop.models"),
    ],
)
def test_the_import_root_is_where_the_tests_import_from(layout_of, others, file, root, module):
    layout = layout_of({**empty(others), file: "", "tests/test_it.py": f"import {module}\n{TEST}"})
    assert root in layout.import_roots
    assert layout.modules[file] == module
    assert layout.tests == ("tests/test_it.py",)


@pytest.mark.parametrize(
    "settings",
    [
        {"pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['./lib/']"},
        {"pyproject.toml": "[tool.pytest]\npythonpath = ['lib']"},
        {"pytest.ini": "[pytest]\npythonpath = . lib"},
        {"setup.cfg": "[options.packages.find]\nwhere = lib"},
        {"pyproject.toml": "[tool.setuptools]\npackage-dir = {'' = 'lib'}"},
        {"pyproject.toml": "[tool.poetry]\npackages = [{include = 'shop', from = 'lib'}]"},
        {"pyproject.toml": "[tool.hatch.build.targets.wheel]\npackages = ['lib/shop']"},
    ],
)
def test_a_declared_import_root_is_used(layout_of, settings):
    assert layout_of({**settings, "lib/shop/cart.py": ""}).import_roots == ("lib",)


def test_a_module_named_like_a_library_does_not_put_its_folder_on_the_path(layout_of):
    files = {"stores/json.py": "", "stores/redis.py": "import redis", "app.py": "import json"}
    assert layout_of(files).import_roots == (".",)


def test_a_project_that_is_itself_a_package_is_kept_off_the_path(layout_of):
    assert layout_of(empty("__init__.py types.py")).import_roots == ()


def test_tests_inside_the_package_are_told_from_product_with_such_names(layout_of):
    product = empty(
        "pkg/__init__.py pkg/testing.py pkg/ab_test.py pkg/test/client.py pkg/scripts/run.py "
        "pkg/setup.py pkg/testing/__init__.py"
    )
    tests = empty("conftest.py pkg/tests/helpers.py pkg/app/tests.py testing/util.py")
    tests |= dict.fromkeys(
        ["pkg/test_a.py", "pkg/b_test.py", "pkg/testing/tests/test_c.py", "testing/test_d.py"], TEST
    )
    layout = layout_of(product | tests)
    assert set(layout.sources) == set(product)
    assert set(layout.tests) == set(tests)


def test_pytests_own_file_patterns_find_tests(layout_of):
    files = {"pytest.ini": "[pytest]\npython_files = *.py", "check_a.py": TEST, "a.py": ""}
    layout = layout_of(files)
    assert (layout.sources, layout.tests) == (("a.py",), ("check_a.py",))


SUPPORTED = empty(
    "app/__init__.py app/models.py app/migrations/__init__.py app/migrations/0001_initial.py "
    "docs/conf.py examples/demo.py benchmarks/run.py scripts/release.py setup.py noxfile.py "
    "manage.py tests/helpers.py"
)
APP = ("app/__init__.py", "app/models.py")


@pytest.mark.parametrize(
    ("paths", "measured"),
    [
        (["."], APP),
        (["app", "tests"], APP),
        (["app/models.py"], ("app/models.py",)),
        (["scripts", "noxfile.py"], ("noxfile.py", "scripts/release.py")),
    ],
)
def test_supporting_code_is_measured_only_when_named(layout_of, paths, measured):
    layout = layout_of(SUPPORTED, *paths)
    assert layout.measured == measured
    assert set(layout.sources) == {*APP, *measured}


def test_settings_choose_the_sources_and_exclude_from_measuring(layout_of):
    settings = "paths: {sources: [./scripts/, app/models.py], exclude: ['^app/']}"
    layout = layout_of({**SUPPORTED, ".gaze.yaml": settings})
    assert layout.sources == ("app/models.py", "scripts/release.py")
    assert layout.measured == ("scripts/release.py",)


@pytest.mark.parametrize("entry", ["absent", ".."])
def test_a_configured_source_must_be_in_the_project(layout_of, entry):
    with pytest.raises(GazeError, match=f"`paths.sources` names {entry}"):
        layout_of({".gaze.yaml": f"paths: {{sources: ['{entry}']}}"})


def test_a_link_to_a_source_is_not_a_second_source(layout_of):
    assert layout_of({"a.py": "", "b.py": Link("a.py")}).sources == ("a.py",)


@pytest.mark.parametrize("pattern", ["test_*.py", "*.py"])
def test_a_file_pattern_takes_no_product_for_tests(layout_of, pattern):
    product = {"test_data/db.py": "class Db:\n    def test_connection(self): ..."}
    settings = {"pytest.ini": f"[pytest]\npython_files = {pattern}", "test_db.py": TEST}
    assert layout_of(product | settings).sources == tuple(product)


def test_a_folder_that_is_used_or_tested_is_product_whatever_its_name(layout_of):
    product = empty(
        "worker/jobs.py scripts/__init__.py demo/__init__.py demo/apps.py ci/interval.py "
        "shop/__init__.py shop/ab_test/split.py"
    )
    product["shop/cart.py"] = "import os, samples.tube\nfrom . import (\n    ab_test,\n)"
    product["samples/tube.py"] = "from ci.interval import width"
    others = {
        "shop/ab_test/test_split.py": TEST,
        "tests/test_a.py": "import scripts\nfrom examples import tour",
        "examples/tour.py": "import docs.conf",
        "docs/conf.py": "",
    }
    assert set(layout_of(product | others).sources) == set(product)
