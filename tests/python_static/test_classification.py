import pytest

from gaze.languages.python.directives import Directives
from gaze.languages.python.source import SourceCache
from gaze.model.errors import GazeError
from gaze.model.settings import ClassificationSettings, DocScan, Settings, Thresholds


def first(analysis):
    return next(e for f in analysis.functions for e in f.effects).classification


def weights(analysis):
    return {signal.source: signal.weight for signal in first(analysis).signals}


def configured(**classification):
    return Settings(classification=ClassificationSettings(**classification))


@pytest.mark.parametrize(
    ("text", "label", "confidence"),
    [
        ("def f(): return 1", "contractual", 83),
        ("def _f(): return 1", "ambiguous", 75),
        ("def _f(): return 1\ndef g(): return _f()", "contractual", 80),
        ("def _f(): return 1\ndef g(): _f()", "ambiguous", 75),
        ("def _f(a): a.x = 1\ndef _g(a): _f(a)\ndef h(a): _g(a)", "contractual", 100),
        ("class A:\n def __len__(self): return 1", "contractual", 89),
        ("def get_price() -> int: return 1", "contractual", 99),
        ("def getaway(): return 1", "contractual", 83),
        ("def f() -> None: return g()", "incidental", 45),
        ("def f(): yield 1", "contractual", 98),
        ("def f(logger): logger.info(1)", "incidental", 20),
        ("def f(): print(1)", "contractual", 88),
        ("def f():\n print(1)\n return 1", "ambiguous", 58),
        ("def print_total():\n print(1)\n return 1", "contractual", 88),
        ("def debug_total(): print(1)", "incidental", 28),
        ("@cli.command()\ndef f():\n print(1)\n return 1", "contractual", 88),
        ("def f(repo): repo.save(1)", "contractual", 88),
        ("class A:\n def __init__(self): self._lock = 1", "incidental", 45),
    ],
)
def test_default_labels(analysed, text, label, confidence):
    found = first(analysed(text))
    assert (found.label, found.confidence) == (label, confidence)
    assert all(signal.reasoning for signal in found.signals)


def test_an_interface_and_callers_in_other_files_count(analysed):
    base = "import abc\nclass Base:\n @abc.abstractmethod\n def size(self): ..."
    user = "from shop import Box\nBox().size()"
    text = "from base import Base\nclass Box(Base):\n def size(self): return 1"
    others = {"base.py": base, "a.py": user, "b.py": user, "c.py": "x.size()"}
    assert weights(analysed(text, others)) == {"interface": 30, "visibility": 14, "caller": 10}


def test_markdown_counts_only_where_it_names_the_function(analysed):
    text = "def total(): return 1"
    naming = {"README.md": "`shop.total()` returns the sum."}
    assert weights(analysed(text, naming))["godoc"] == 15
    unrelated = {"README.md": "See `total`. The total returns. `other.total` returns."}
    assert "godoc" not in weights(analysed(text, unrelated))
    for scan in (DocScan(exclude=("README.md",)), DocScan(include=("docs/**",))):
        assert "godoc" not in weights(analysed(text, naming, settings=configured(doc_scan=scan)))


def test_a_bad_timeout_is_an_error(analysed):
    with pytest.raises(GazeError, match=r"doc_scan\.timeout"):
        analysed("", settings=configured(doc_scan=DocScan(timeout="soon")))


def test_thresholds_come_from_the_settings(analysed):
    strict = configured(thresholds=Thresholds(contractual=90))
    assert first(analysed("def f(): return 1", settings=strict)).label == "ambiguous"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("def f():\n return 1  # gaze: incidental", "incidental"),
        ("def f():\n # gaze: incidental\n return 1", "incidental"),
        ("def f():  # gaze: incidental\n return 1", "incidental"),
        ("x = 1\n# gaze: incidental\n@cache\ndef f():\n return 1", "incidental"),
        ("# gaze: incidental\n\nx = 1\ndef f():\n return 1", "incidental"),
        ("# gaze: incidental\n\ndef _f():\n return 1  # gaze: contract", "contractual"),
        ("# gaze: incidental\ndef g(): pass\ndef f():\n return 1", "contractual"),
        ("def f():\n return '# gaze: incidental'", "contractual"),
    ],
)
def test_the_narrowest_directive_gives_the_label(analysed, text, label):
    assert first(analysed(text)).label == label


def test_a_bare_ignore_drops_a_function_or_a_site(analysed):
    text = "def f():  # gaze: ignore\n return 1\ndef g(a):\n a.x = 1  # gaze: ignore\n"
    (function,) = analysed(text + " return 1  # gaze: ignore arithmetic\n").functions
    assert (function.name, [effect.target for effect in function.effects]) == ("g", ["result"])


def test_an_ignore_with_operators_applies_to_those_only(tmp_path):
    (tmp_path / "a.py").write_text("x = 1 + 2  # gaze: ignore [arithmetic, numbers]\ny = 1\n")
    directives = Directives(SourceCache(tmp_path).get("a.py"))
    assert directives.ignores(1, 1, "numbers")
    assert not directives.ignores(1, 1, "boolean")
    assert not directives.ignores(2, 2, "numbers")
