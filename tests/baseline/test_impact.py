"""Which tests and which code a change concerns, as far as names tell."""

import pytest
from support import git, write_files

from gaze.measure.impact import Impact
from gaze.project.changes import changes_since
from gaze.project.discovery import open_project

FILES = {
    "README.md": "Shop\n",
    "pyproject.toml": '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    "shop/__init__.py": "",
    "shop/rates.py": "RATE = 2\nDOUBLE = RATE * 2\nTABLE = {}\nTABLE['a'] = 7\n",
    "shop/terms.txt": "None\n",
    "shop/fees.py": """
        from shop import rates
        from shop.rates import DOUBLE as TWICE
        def fee(): return TWICE
        def lookup(): return rates.TABLE
        def shadowed(RATE): return RATE
        def terms(): return open("shop/terms.txt")
        class Till:
            limit = 5
            def cap(self): return self.limit
        """,
    "tests/conftest.py": """
        import pytest
        @pytest.fixture
        def base(): return 1
        @pytest.fixture(name="cart")
        def make_cart(base): return [base]
        """,
    "tests/helpers.py": "def same(a, b): assert a == b\n",
    "tests/data/cases.json": "[1]\n",
    "tests/test_a.py": """
        from helpers import same
        CASES = [3]
        def test_fixture(cart): assert cart
        def test_helper(): same(1, 1)  # why
        def test_table(): assert CASES
        def test_file(): open("tests/data/cases.json")
        class TestBase:
            def setup_method(self): self.n = 4
            def test_n(self): assert self.n > 0
        """,
    "tests/test_b.py": """
        from test_a import TestBase
        CASES = [8]
        def test_table(): assert CASES
        class TestChild(TestBase): pass
        """,
    "go.mod": "module shop\n",
    "kit/kit.go": 'package kit\nimport "testing"\nfunc Same(t *testing.T) { t.Fail() }\n',
    "tax/testdata/in.golden": "one\n",
    "tax/tax.go": """
        package tax
        const (
            Low = iota
            High
        )
        func Top() int { return High }
        func Other() int { return 0 }
        """,
    "tax/tax_test.go": """
        package tax
        func TestMain(m *testing.M) { m.Run() }
        func TestKit(t *testing.T) { kit.Same(t) }
        func (s *Suite) TestOne() { s.Equal(1, 1) }
        func TestSuite(t *testing.T) { suite.Run(t, new(Suite)) }
        func ExampleTop() {
            // Output: 1
        }
        """,
}
IN_A = ["a::test_fixture", "a::test_helper", "a::test_table[3]", "a::test_file"]
CLASSES = ["a::TestBase::test_n", "b::TestChild::test_n"]
PYTHON = [*IN_A, *CLASSES, "b::test_table"]
GO = ["TestKit", "TestSuite", "ExampleTop"]
IDS = {
    **{name: "tests/test_" + name.replace("::", ".py::", 1) for name in PYTHON},
    **{name: f"tax/tax_test.go::{name}" for name in GO},
}
AUTOUSE = "import pytest\n@pytest.fixture(autouse=True)\ndef quiet(): pass"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("impact")
    write_files(root, FILES)
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        git(root, *command)
    return root


@pytest.mark.parametrize(
    ("file", "old", "new", "tests", "users"),
    [
        ("README.md", "Shop", "Store", [], []),
        ("pyproject.toml", '"1"', '"2"', [], []),
        ("pyproject.toml", "-q", "-k table", PYTHON, []),
        ("tests/test_a.py", "why", "because", [], []),
        ("tests/test_a.py", "[3]", "[]", ["a::test_table[3]"], []),
        ("tests/test_a.py", "n = 4", "n = 5", CLASSES, []),
        ("tests/test_a.py", "> 0", "", CLASSES, []),
        ("tests/test_b.py", "CASES = [8]", "CASES = [8]\npytestmark = skip", PYTHON[-2:], []),
        ("tests/conftest.py", "return 1", "return 2", ["a::test_fixture"], []),
        ("tests/conftest.py", "import pytest", AUTOUSE, PYTHON, []),
        ("tests/helpers.py", "assert a == b", "pass", ["a::test_helper"], []),
        ("tests/data/cases.json", "1", "", PYTHON, []),
        ("shop/rates.py", "RATE = 2", "RATE = 3", [], ["fee"]),
        ("shop/rates.py", "7", "8", [], ["lookup"]),
        ("shop/fees.py", "limit = 5", "limit = 6", [], ["cap"]),
        ("shop/terms.txt", "None", "Many", [], ["terms"]),
        ("kit/kit.go", "t.Fail()", "", ["TestKit"], []),
        ("tax/tax.go", "    High", "    Middle\n    High", [], ["Top"]),
        ("tax/tax_test.go", "s.Equal(1, 1)", "", ["TestSuite"], []),
        ("tax/tax_test.go", "// Output: 1", "", ["ExampleTop"], []),
        ("tax/tax_test.go", "m.Run()", "", GO, []),
        ("tax/tax_test.go", "package tax", "//go:build slow\n\npackage tax", GO, []),
        ("tax/testdata/in.golden", "one", "two", GO, []),
    ],
)
def test_a_change_concerns_these_tests_and_functions_and_no_others(
    root, file, old, new, tests, users
):
    text = (root / file).read_text()
    assert old in text
    (root / file).write_text(text.replace(old, new))
    try:
        impact = Impact(open_project([str(root)]), changes_since(root, "HEAD"))
    finally:
        (root / file).write_text(text)
    assert [name for name in IDS if impact.tests and impact.tests.search(IDS[name])] == tests
    functions = [each for each in impact.users if each.is_function]
    assert [min(each.names)[1:] for each in functions] == users
    assert impact.only_adds_tests == (not tests)
