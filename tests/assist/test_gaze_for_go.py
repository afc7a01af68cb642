"""What scripts written for Gaze for Go ask for."""

import shutil
from pathlib import Path

import pytest

from gaze.cli.go_options import NOT_OFFERED

SHOP = {
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "README.md": "A shop.\n",
    "main.go": "package main\n\nfunc main() {}\n\nfunc usage() string { return `shop` }\n",
    "cart/README.md": "The cart.\n",
    "cart/cart.go": "package cart\n\nfunc Total() int { return 1 }\nfunc tax() int { return 2 }\n",
    "cart/cart_test.go": """
        package cart

        import "testing"

        func TestTotal(t *testing.T) {
        \tif !testing.Short() {
        \t\tt.Fatal("too slow")
        \t}
        \tTotal()
        }
    """,
    "tools/go.mod": "module example.com/shop/kit\n\ngo 1.21\n",
    "tools/gen/gen.go": "package gen\n\nfunc Run() int { return 1 }\n",
    "deploy.py": "def target():\n    return 1\n",
    "test_deploy.py": "from deploy import target\n\ndef test_target():\n    target()\n",
}


@pytest.fixture
def shop(make_project):
    return make_project(SHOP, bare=True)


@pytest.mark.parametrize(
    ("package", "function"),
    [
        ("example.com/shop/cart", "Total"),
        ("example.com/shop/cart/...", "Total"),
        ("example.com/shop/kit/gen", "Run"),
    ],
)
def test_an_import_path_names_its_folder(command, shop, package, function):
    results = command(shop, "gaze analyze --format=json", package).json["results"]
    assert [each["target"]["function"] for each in results] == [function]


@pytest.mark.parametrize("package", ["example.com/shop/absent", "example.com/shopcart", "fmt"])
def test_an_import_path_from_elsewhere_is_refused(command, shop, package):
    result = command(shop, "gaze analyze", package)
    assert (result.status, f"{package} does not exist" in result.stderr) == (2, True)


def test_quality_measures_the_private_functions_of_a_main_package(command, shop):
    functions = command(shop, "gaze quality --format=json").json["functions"]
    names = {each["target_function"]["function"] for each in functions}
    assert names & {"usage", "tax"} == {"usage"}


def test_docscan_prints_an_object(command, shop):
    assert command(shop, "gaze docscan example.com/shop/cart").json == {
        "documents": [
            {"path": "cart/README.md", "content": "The cart.\n", "priority": 1},
            {"path": "README.md", "content": "A shop.\n", "priority": 2},
        ],
        "api_coverage": None,
    }


@pytest.mark.skipif(not shutil.which("go"), reason="needs the Go toolchain")
def test_test_short_reaches_go_and_not_pytest(shop):
    result = shop.gaze("crap", "cart", "deploy.py", "--test-short", "--format=json", "-j1")
    assert result.status == 0, str(result)
    lines = {row["function"]: row["line_coverage"] for row in result.json["scores"]}
    assert lines == {"Total": 100, "tax": 0, "target": 100}


def test_test_short_is_refused_where_it_would_do_nothing(command, shop, measured):
    assert "remove one" in command(shop, "gaze crap --test-short --coverprofile=c.out").stderr
    assert "has none" in command(measured, "gaze report --test-short").stderr
    assert "has none" in command(measured, "gaze self-check --test-short").stderr


@pytest.mark.parametrize("flag", NOT_OFFERED)
def test_what_is_not_offered_is_refused_by_name_and_listed(command, measured, flag):
    name = {"--sections": "report", "--gaze-version": "init"}.get(flag, "crap")
    result = command(measured, f"gaze {name} {flag}=x")
    assert (result.status, f"{flag} of Gaze for Go is not offered" in result.stderr) == (2, True)
    assert f"`{flag}`" in (Path(__file__).parents[2] / "docs/moving.md").read_text()
