"""Each function stands twice: a weak test must leave it a gap, and a firm one none."""

import re
import shutil
from typing import NamedTuple

import pytest
from support import TinyProject, write_files

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")


class Row(NamedTuple):
    code: str
    """`F` stands for the function's name."""
    use: str
    weak: str
    firm: str
    gaps: dict[str, str]
    """The verdict that the weak condition leaves to each part that it does not check."""


RESULT = {"result 0": "shallow"}
RECORDER = "w := httptest.NewRecorder(); F(w)"
ROWS = {
    "Positive": Row("func F(n int) int { return n * 2 }", "x := F(2)", "x > 0", "x == 4", RESULT),
    "AtMost": Row("func F(n int) int { return n + 1 }", "x := F(2)", "x <= 3", "x == 3", RESULT),
    "Float": Row(
        "func F(n float64) float64 { return n / 3 }",
        "x := F(1)",
        "x != 0",
        "math.Abs(x-0.333) < 0.01",
        RESULT,
    ),
    "Prefix": Row(
        'func F(s string) string { return "id-" + s }',
        'x := F("a")',
        'strings.HasPrefix(x, "id-") && len(x) == 4',
        'x == "id-a"',
        RESULT,
    ),
    "Bytes": Row(
        "func F(s string) []byte { return []byte(s) }",
        'x := F("ab")',
        'bytes.HasSuffix(x, []byte("b"))',
        'string(x) == "ab"',
        RESULT,
    ),
    "Sequence": Row(
        "func F(n int) []int { return []int{n, 1} }",
        "x := F(2)",
        "len(x) == 2",
        "reflect.DeepEqual(x, []int{2, 1})",
        RESULT,
    ),
    "Iterator": Row(
        "func F(all []int) iter.Seq[int] { return slices.Values(all) }",
        "x := slices.Collect(F([]int{1, 2}))",
        "len(x) == 2",
        "slices.Equal(x, []int{1, 2})",
        RESULT,
    ),
    "Sentinel": Row(
        "func F() error { return ErrEmpty }",
        "err := F()",
        "err != nil",
        "errors.Is(err, ErrEmpty)",
        {"ErrEmpty": "shallow"},
    ),
    "Coded": Row(
        "func F() error { return ErrTooMany }",
        "err := F().(*LimitError)",
        "err.Limit > 0",
        "err.Limit == 3",
        {"ErrTooMany": "crash_only"},
    ),
    "Typed": Row(
        "func F() error { return &LimitError{} }",
        "err := F()",
        "err != nil",
        "errors.As(err, new(*LimitError))",
        {"*LimitError": "shallow"},
    ),
    "Asserted": Row(
        "func F() error { return &LimitError{3} }",
        "err := F().(*LimitError); _ = err",
        "true",
        "err.Limit == 3",
        {"*LimitError": "crash_only"},
    ),
    "Anonymous": Row(
        'func F() (int, error) { return 0, errors.New("no") }',
        "n, err := F(); _, _ = n, err",
        "n == 0",
        "err != nil",
        {"error": "unchecked"},
    ),
    "Text": Row(
        'func F(w io.Writer, n int) { fmt.Fprintf(w, "sold %d items", n) }',
        "var w bytes.Buffer; F(&w, 2)",
        "w.Len() > 0",
        'strings.Contains(w.String(), "sold 2")',
        {"w": "shallow"},
    ),
    "Command": Row(
        "func F(bank Bank, n int) { bank.Charge(n * 100) }",
        "b := &fakeBank{}; F(b, 2)",
        "len(b.charged) == 1",
        "reflect.DeepEqual(b.charged, []int{200})",
        {"n * 100": "shallow"},
    ),
    "Callback": Row(
        "func F(key string, n int, each func(string, int)) { each(key, n) }",
        'key, n := "", 0; F("a", 1, func(k string, v int) { key, n = k, v }); _ = n',
        'key == "a"',
        'key == "a" && n == 1',
        {"n": "shallow"},
    ),
    "Record": Row(
        "func F(n int) *Bill { b := &Bill{Net: n}; b.Tax = n / 10; return b }",
        "x := F(100)",
        "x.Net == 100",
        "*x == Bill{100, 10}",
        {"Tax": "unchecked"},
    ),
    "KeyedByObject": Row(
        "func F(all []Book) Book { return all[0] }",
        "x := F([]Book{{Pages: 2}}); for each := range x.Notes { each.Charge(1) }",
        "x.Pages > 0",
        "x.Pages == 2",
        RESULT,
    ),
    "Keys": Row(
        'func F(n int) map[string]int { return map[string]int{"net": n, "tax": 1} }',
        "x := F(5)",
        'x["net"] == 5',
        'x["net"] == 5 && x["tax"] == 1',
        {'["tax"]': "unchecked"},
    ),
    "Reset": Row(
        "func F(b *Bill) { b.Tax = 0 }",
        "x := Bill{Tax: STALE}; F(&x)",
        "x.Tax == 0",
        "x.Tax == 0",
        {"b.Tax": "shallow"},
    ),
    "Function": Row(
        "func F(b *Bill) func() { return b.double }",
        "b := &Bill{Net: 1}; x := F(b); x()",
        "x != nil",
        "b.Net == 2",
        {"result 0": "crash_only"},
    ),
    "Closure": Row(
        "func F(want int) func(int) error {\n return func(n int) error {\n"
        "if n != want {\n return ErrEmpty\n }\n return nil\n }\n}",
        "x := F(1); err := x(2)",
        "err != nil",
        "err == ErrEmpty",
        {"ErrEmpty": "shallow"},
    ),
    "Response": Row(
        'func F(w http.ResponseWriter) {\n w.Header().Set("Allow", "GET")\n w.WriteHeader(405)\n}',
        RECORDER,
        "w.Code >= 400",
        'w.Code == 405 && w.Header().Get("Allow") == "GET"',
        {"405": "shallow", '"GET"': "unchecked"},
    ),
    "Served": Row(
        "func F(w http.ResponseWriter) { reply(w, http.StatusOK) }",
        "s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {"
        " F(w) })); defer s.Close(); x, _ := s.Client().Get(s.URL)",
        "x.StatusCode < 300",
        'x.StatusCode == 200 && x.Header.Get("Allow") == "GET"',
        {"http.StatusOK": "unchecked"},
    ),
    "Callee": Row(
        "func F(b *Bill, n int) { b.add(n) }",
        "var x Bill; F(&x, 2)",
        "x.Net > 0",
        "x.Net == 2",
        {"n": "shallow"},
    ),
    "Select": Row(
        "func F(jobs chan func(), f func()) {\n select {\n case jobs <- f:\n default:\n }\n}",
        "n, c := 0, make(chan func(), 1); F(c, func() { n++ }); x := len(c); close(c); _ = x\n"
        "for f := range c { f() }",
        "x == 1",
        "n == 1",
        {"f": "shallow"},
    ),
    "Clock": Row(
        "func F() int64 { return time.Now().Unix() }",
        "x := F(); _ = x",
        "true",
        "x > 0",
        {"result 0": "unchecked"},
    ),
    "Chance": Row(
        'func F() string { n := rand.Intn(9); return fmt.Sprint("id", n) }',
        "x := F(); _ = x",
        "true",
        "len(x) == 3",
        {"result 0": "unchecked"},
    ),
    "Stamped": Row(
        "func F(bank Bank) { bank.Charge(int(time.Now().Unix())) }",
        "b := &fakeBank{}; F(b)",
        "len(b.charged) == 1",
        "len(b.charged) == 1 && b.charged[0] > 0",
        {"int(time.Now().Unix())": "unchecked"},
    ),
    "PassedIn": Row(
        'func F(folder string) string { return folder + "/a" }',
        "folder := t.TempDir(); x := F(folder)",
        'x != ""',
        'x == folder+"/a"',
        RESULT,
    ),
}
SHARED = """
var ErrEmpty = errors.New("empty")
var ErrTooMany = &LimitError{3}
type LimitError struct{ Limit int }
func (*LimitError) Error() string { return "limit" }
type Bank interface{ Charge(cents int) }
type Bill struct{ Net, Tax int }
type Book struct{ Pages int; Notes map[Bank]string }
func (b *Bill) double() { b.Net *= 2 }
func (b *Bill) add(n int) { b.Net += n }
func reply(w http.ResponseWriter, status int) {
    w.Header().Set("Allow", "GET")
    w.WriteHeader(status)
}
"""
FAKES = """
type fakeBank struct{ charged []int }
func (b *fakeBank) Charge(cents int) { b.charged = append(b.charged, cents) }
"""
LIBRARIES = "bytes errors fmt io iter math math/rand net/http net/http/httptest reflect slices"


def go_file(code):
    paths = f"{LIBRARIES} strings testing time".split()
    used = (path for path in paths if re.search(rf"\b{path.rpartition('/')[2]}\.", code))
    return "package shop\n" + "".join(f'import "{path}"\n' for path in used) + code


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    code, tests = SHARED, FAKES
    for name, row in ROWS.items():
        for strength, condition, stale in (("Weak", row.weak, "0"), ("Firm", row.firm, "1")):
            use = row.use.replace("F(", f"{strength}{name}(").replace("STALE", stale)
            code += row.code.replace("F(", f"{strength}{name}(") + "\n"
            check = f'if !({condition}) {{\nt.Error("wrong")\n}}'
            tests += f"func Test{strength}{name}(t *testing.T) {{\n{use}\n{check}\n}}\n"
    root = tmp_path_factory.mktemp("shop")
    files = {"shop.go": go_file(code), "shop_test.go": go_file(tests)}
    write_files(root, {"go.mod": "module example.com/shop\n\ngo 1.23\n", **files})
    return TinyProject(root, tmp_path_factory.mktemp("scratch"))


@pytest.fixture(scope="module")
def proved(project):
    return project.check()


def open_parts(report, name):
    effects = (each for each in report.function(name)["effects"] if each["label"] != "incidental")
    parts = (part for effect in effects for site in effect["sites"] for part in site["parts"])
    return [part for part in parts if part["verdict"] != "checked"]


def gaps(report, strength):
    return {
        name: {part["name"]: part["verdict"] for part in open_parts(report, strength + name)}
        for name in ROWS
    }


def test_a_weak_test_leaves_a_gap(proved):
    assert gaps(proved, "Weak") == {name: row.gaps for name, row in ROWS.items()}


def test_a_firm_test_leaves_none(proved):
    assert gaps(proved, "Firm") == {name: {} for name in ROWS}


def test_a_gap_names_the_change_that_slipped_through(proved):
    names = ("Record", "AtMost", "Reset", "Iterator")
    assert [open_parts(proved, f"Weak{name}")[0]["missed"] for name in names] == [
        "one higher",
        "one lower",
        "left as it was",
        "replaced by a function that does something else",
    ]


def test_a_call_that_hands_on_the_work_names_its_callee(proved):
    effect = proved.effect("FirmCallee")
    assert (effect["type"], effect["target"], effect["via"]) == (
        "PointerArgMutation",
        "b.Net",
        "add",
    )


def test_a_helper_that_sets_several_things_writes_the_response(proved):
    assert proved.effect("FirmServed")["description"] == "writes the response"


def test_reading_the_tests_gives_the_same_gaps(project):
    inferred = project.check("--static")
    # Syntax cannot tell a stale value from a fresh one, nor follow each function value or server.
    names = ROWS.keys() - {"Reset", "Function", "Closure", "Select", "Coded", "Stamped", "Asserted"}
    names.remove("Served")
    weak, firm = gaps(inferred, "Weak"), gaps(inferred, "Firm")
    assert {n: (weak[n], firm[n]) for n in names} == {n: (ROWS[n].gaps, {}) for n in names}
