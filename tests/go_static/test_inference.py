"""Go assertions against the effects that they check. The expected mappings are model-labelled.

After `//=` on an assertion's line come effects, as `Function:Type`, that it must credit, and with
`!` before them lookalikes that it must not. `nothing` means that it must be unmapped.
"""

import pytest

from gaze.languages.go.inference.assertions import assertion_spans
from gaze.languages.go.language import Go
from gaze.languages.go.source import Source, parse
from gaze.project.discovery import open_project

RATCHET = 1.0

SHOP = """package shop

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

var ErrEmpty = errors.New("empty")

type Counter interface{ Count() int }

type Cart struct {
	items []string
	owner string
	OnAdd func(item string)
}

type Basket struct{ *Cart }

type Point struct{ X, Y int }

type LimitError struct{ Limit int }

func (e *LimitError) Error() string { return "over the limit" }

func NewCart() *Cart { return &Cart{} }

func (c *Cart) Add(item string) {
	c.items = append(c.items, item)
	if c.OnAdd != nil {
		c.OnAdd(item)
	}
}

func (c *Cart) Rename(owner string) { c.owner = owner }
func (c *Cart) Count() int          { return len(c.items) }
func (c *Cart) Owner() string       { return c.owner }
func (p *Point) Move()              { p.X++ }
func (p Point) Count() int          { return 2 }

func AsCounter(c *Cart) Counter { return c }
func Double(n int) int          { return n * 2 }
func Half(n int) int            { return n / 2 }
func Quadruple(n int) int       { return Double(Double(n)) }
func Contains(s string) bool    { return s != "" }
func First[T any](all []T) T    { return all[0] }
func Split(n int) (int, string) { return n, "rest" }

func Parse(s string) (int, error) {
	if s == "" {
		return 0, ErrEmpty
	}
	return len(s), nil
}

func Reserve(n int) error {
	return &LimitError{Limit: n}
}

func Encode(p Point) []byte {
	data, _ := json.Marshal(p)
	return data
}

func Report(w io.Writer) {
	fmt.Fprintln(w, "report")
}

func Greet() {
	fmt.Println("hello")
}

func Save(path string) {
	os.WriteFile(path, []byte("saved"), 0o600)
}

func Fill(counts map[string]int) {
	counts["a"] = 1
}

type Names []string

func (n Names) Len() int           { return len(n) }
func (n Names) Less(i, j int) bool { return n[i] < n[j] }
func (n Names) Swap(i, j int)      { n[i], n[j] = n[j], n[i] }

var steps = map[string]func(int) int{"next": next}

func next(n int) int               { return n + 1 }
func Apply(name string, n int) int { return steps[name](n) }

type Shape interface{ Sides() int }
type Square struct{ size int }
type Circle struct{ size int }

func (Square) Sides() int    { return SquareSides() }
func (Circle) Sides() int    { return CircleSides() }
func SquareSides() int       { return 4 }
func CircleSides() int       { return 0 }
func Corners(of Shape) int   { return of.Sides() }

func Must(ok bool) {
	if !ok {
		panic("not ok")
	}
}
"""

PLAIN = """package shop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"sort"
	"strings"
	"testing"
)

func TestResults(t *testing.T) {
	got, other := Double(2), Half(2)
	if got != 4 {
		t.Errorf("%d %d", got, other) //= Double:ReturnValue !Half:ReturnValue
	}
	got = Quadruple(1)
	switch {
	case got != 4:
		t.Error("wrong") //= Quadruple:ReturnValue Double:ReturnValue
	}
	got = 4
	if got != 4 {
		t.Fail() //= nothing
	}
	if other != other {
		t.Fail() //= nothing
	}
	if !strings.Contains("a", "a") {
		t.Fail() //= nothing
	}
	if First[int]([]int{1}) != 1 {
		t.Fail() //= First:ReturnValue
	}
	if Half(4) == 2 {
		return
	}
	t.Fatal("wrong") //= Half:ReturnValue !Double:ReturnValue
}

func TestTable(t *testing.T) {
	cases := []struct {
		run  func(int) int
		want int
	}{{Half, 1}}
	for _, c := range cases {
		t.Run("case", func(t *testing.T) {
			if got := c.run(2); got != c.want {
				t.Errorf("%d", got) //= Half:ReturnValue !Double:ReturnValue
			}
		})
	}
}

func same(tb testing.TB, got, want int) {
	tb.Helper()
	if got != want {
		tb.Fatal("differs") //= Double:ReturnValue !Half:ReturnValue
	}
}

func TestThroughAFunction(t *testing.T) {
	_ = Half(2)
	same(t, Double(1), 2)
}

func TestErrors(t *testing.T) {
	n, err := Parse("a")
	if err != nil {
		t.Fatal(err) //= !Parse:ReturnValue
	}
	if n != 1 {
		t.Fail() //= Parse:ReturnValue !Parse:ErrorReturn
	}
	if err := Reserve(1); err != nil {
		t.Fatal(err) //= nothing
	}
	if _, err = Parse(""); !errors.Is(err, ErrEmpty) {
		t.Fail() //= Parse:ErrorReturn Parse:SentinelError !Parse:ReturnValue
	}
	var limit *LimitError
	errors.As(Reserve(3), &limit)
	if limit.Limit != 3 {
		t.Fail() //= Reserve:ErrorReturn
	}
	if _, err := Parse(""); err == nil {
		t.Fail() //= Parse:ErrorReturn Parse:SentinelError
	}
	if Reserve(9) == nil {
		t.Fail() //= Reserve:ErrorReturn
	}
}

func TestState(t *testing.T) {
	cart, other := NewCart(), NewCart()
	before := cart.Count()
	cart.Add("tea")
	cart.Rename("Ann")
	if before != 0 {
		t.Fail() //= Count:ReturnValue !Add:ReceiverMutation
	}
	if cart.Count() != 1 {
		t.Fail() //= Add:ReceiverMutation !Rename:ReceiverMutation
	}
	if cart.owner != "Ann" {
		t.Fail() //= Rename:ReceiverMutation !Add:ReceiverMutation !Owner:ReturnValue
	}
	if other.Count() != 0 {
		t.Fail() //= Count:ReturnValue !Add:ReceiverMutation
	}
	if AsCounter(cart).Count() != 1 {
		t.Fail() //= Count:ReturnValue Add:ReceiverMutation
	}
}

func TestEmbedded(t *testing.T) {
	basket := Basket{NewCart()}
	basket.Rename("Bo")
	if basket.Owner() != "Bo" {
		t.Fail() //= Owner:ReturnValue Rename:ReceiverMutation
	}
	var point Point
	point.Move()
	if !reflect.DeepEqual(point, Point{1, 0}) {
		t.Fail() //= Move:ReceiverMutation
	}
}

func TestCallback(t *testing.T) {
	calls, untouched := 0, 0
	cart := NewCart()
	cart.OnAdd = func(string) { calls++ }
	cart.Add("tea")
	if calls != 1 {
		t.Fail() //= Add:CallbackInvocation
	}
	if untouched != 0 {
		t.Fail() //= nothing
	}
}

func TestOutputs(t *testing.T) {
	var written, empty bytes.Buffer
	Report(&written)
	if written.String() != "report\\n" {
		t.Fail() //= Report:WriterOutput
	}
	if empty.Len() != 0 {
		t.Fail() //= nothing
	}
	counts := map[string]int{}
	Fill(counts)
	if counts["a"] != 1 {
		t.Fail() //= Fill:MapMutation
	}
	Save("file")
	if data, _ := os.ReadFile("file"); string(data) != "saved" {
		t.Fail() //= Save:FileSystemWrite
	}
}

func TestUnwrapping(t *testing.T) {
	var decoded map[string]int
	json.Unmarshal(Encode(Point{1, 2}), &decoded)
	if decoded["X"] != 1 {
		t.Fail() //= Encode:ReturnValue
	}
}

func TestIndirectCalls(t *testing.T) {
	names := []string{"b", "a"}
	sort.Sort(Names(names))
	if names[0] != "a" {
		t.Fail() //= Less:ReturnValue Swap:ReceiverMutation
	}
	if Apply("next", 1) != 2 {
		t.Fail() //= next:ReturnValue !Double:ReturnValue
	}
	if Corners(Square{}) != 4 {
		t.Fail() //= SquareSides:ReturnValue !CircleSides:ReturnValue
	}
}

func TestPanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Fail() //= Must:Panic
		}
	}()
	Must(false)
}

func TestDiscarding(t *testing.T) {
	n, _ := Split(1)
	if n != 1 {
		t.Fail() //= Split:ReturnValue
	}
}

func TestSkipped(t *testing.T) {
	t.Skip("later")
	if Double(1) != 2 {
		t.Fail()
	}
}

func ExampleGreet() {
	Greet()
	Half(2)
	fmt.Println(Double(1))
	// Output: hello //= Greet:StdoutWrite Double:ReturnValue !Half:ReturnValue
}

func ExampleHalf() {
	fmt.Println(Half(2))
}
"""

WITH_LIBRARIES = """package PACKAGE

import (
	"testing"

	store "example.com/shop"
	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/stretchr/testify/suite"
)

func Double(n int) int { return n + n }

func TestLibraries(t *testing.T) {
	assert.Equal(t, 2, store.Double(1), store.Half(2)) //= Double:ReturnValue !Half:ReturnValue
	assert.Equal(t, 2, Double(1)) //= nothing
	n, err := store.Parse("")
	require.ErrorIs(t, err, store.ErrEmpty) //= Parse:ErrorReturn !Parse:ReturnValue
	require.NoError(t, store.Reserve(1)) //= nothing
	assert.Equal(t, n, n) //= nothing
	is := assert.New(t)
	is.Truef(store.Contains("a"), "missing") //= Contains:ReturnValue
	assert.Panics(t, func() { store.Must(false) }) //= Must:Panic
	if diff := cmp.Diff(1, store.Half(2)); diff != "" {
		t.Error(diff) //= Half:ReturnValue
	}
}

type CartSuite struct {
	suite.Suite
	cart *store.Cart
}

func (s *CartSuite) SetupTest() {
	s.cart = store.NewCart()
	s.cart.Add("tea")
}

func (s *CartSuite) TestCount() {
	s.Equal(1, s.cart.Count()) //= Count:ReturnValue Add:ReceiverMutation
	s.Require().Empty(s.cart.Owner()) //= Owner:ReturnValue !Rename:ReceiverMutation
}
"""

FILES = {
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "shop.go": SHOP,
    "shop_test.go": PLAIN,
    "external_test.go": WITH_LIBRARIES.replace("PACKAGE", "shop_test"),
    "other/other_test.go": WITH_LIBRARIES.replace("PACKAGE", "other"),
}


def read(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(content)
    go = Go(open_project([str(root)]))
    functions = go.analyze(with_probes=False).functions
    return {(one.file, one.name): one for one in functions}, go.infer(functions)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return read(tmp_path_factory.mktemp("shop"), FILES)


def case_named(inference, name):
    return next(test for test in inference.tests if test.name == name)


def label(functions, credit):
    function = functions[credit.function.file, credit.function.name]
    return f"{function.short_name}:{function.effects[credit.effect].type.value}"


def is_right(expected, credited):
    if credited is None or expected == ["nothing"]:
        return credited == set()
    return all((word.lstrip("!") in credited) != word.startswith("!") for word in expected)


def test_the_share_of_assertions_that_map_rightly_does_not_fall(shop):
    functions, inference = shop
    credited = {
        (found.file, found.line): {label(functions, credit) for credit in found.credits}
        for test in inference.tests
        for found in test.assertions
    }
    expected = {
        (file, number): line.partition("//=")[2].split()
        for file, content in FILES.items()
        for number, line in enumerate(content.splitlines(), 1)
        if "//=" in line
    }
    wrong = [
        f"{place}: expected {words}, found {credited.get(place)}"
        for place, words in expected.items()
        if not is_right(words, credited.get(place))
    ]
    assert 1 - len(wrong) / len(expected) >= RATCHET, "\n".join(wrong)
    assert credited.keys() <= expected.keys()
    assert inference.diagnostics == []


def test_confidence_falls_with_distance(shop):
    functions, inference = shop

    def confidences(name, position):
        credits = case_named(inference, name).assertions[position].credits
        return {label(functions, credit): credit.confidence for credit in credits}

    assert confidences("TestResults", 0) == {"Double:ReturnValue": 90}
    assert confidences("TestIndirectCalls", 1) == {"Apply:ReturnValue": 90, "next:ReturnValue": 70}
    assert confidences("TestUnwrapping", 0) == {"Encode:ReturnValue": 55}


def test_requiring_no_error_does_not_check_the_site_that_returns_one(shop):
    failing_line = SHOP.splitlines().index("\t\treturn 0, ErrEmpty") + 1
    no_error, _, _, expects_error, *_ = case_named(shop[1], "TestErrors").assertions
    assert not any(failing_line in credit.lines for credit in no_error.credits)
    assert any(failing_line in credit.lines for credit in expects_error.credits)


def test_an_unmapped_assertion_says_why(shop):
    reasons = [found.unmapped_reason for found in case_named(shop[1], "TestResults").assertions]
    assert reasons[1:4] == [
        None,
        "no effect of the measured code flows into it",
        "it compares a value with itself",
    ]


def test_a_result_assigned_to_the_blank_is_discarded(shop):
    test = case_named(shop[1], "TestDiscarding")
    assert [credit.effect for credit in test.assertions[0].credits] == [0]
    assert [credit.effect for credit in test.discarded] == [1]


def test_skipped_tests_and_examples_without_output_check_nothing(shop):
    skipped = case_named(shop[1], "TestSkipped")
    assert (skipped.skipped, skipped.assertions) == (True, ())
    assert "ExampleHalf" not in [test.name for test in shop[1].tests]


def test_a_function_in_a_package_variable_is_reached_through_it(tmp_path):
    code = """package shop
        import "errors"
        type Command struct{ Run func() error }
        var Deploy = &Command{Run: func() error { return errors.New("no") }}
    """
    test = """package shop
        import "testing"
        func TestRun(t *testing.T) { if Deploy.Run() == nil { t.Fail() } }
    """
    _, inference = read(tmp_path, {"go.mod": FILES["go.mod"], "a.go": code, "a_test.go": test})
    (case,) = inference.tests
    assert [each.name for each in case.reaches] == ["Deploy.Run"]
    assert [credit.is_shallow for credit in case.assertions[0].credits] == [False]


def test_code_that_is_too_deep_costs_only_its_own_credits(tmp_path):
    deep = "(" * 3000 + "Half(2)" + ")" * 3000
    extra = f"func TestDeep(t *testing.T) {{ if {deep} != 1 {{ t.Fail() }} }}\n"
    _, inference = read(tmp_path, FILES | {"shop_test.go": PLAIN + extra})
    assert [found.code for found in inference.diagnostics] == ["not-followed"]
    assert case_named(inference, "TestResults").assertions[0].credits


def test_spans_cover_failures_and_their_guards_only():
    code = b"""package p
func TestIt(t *testing.T) {
	got, err := Parse("a")
	log(err.Error())
	if got != 1 ||
		err != nil {
		log(got)
		t.Fatal("wrong")
	}
}
"""
    assert assertion_spans(Source("p_test.go", code, parse(code))) == [(5, 6), (8, 8)]
