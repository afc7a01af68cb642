"""Builders of findings, for tests of what comes after measuring."""

from gaze.model.code import Classification, Effect, Function, Part, Signal, Site
from gaze.model.errors import Diagnostic
from gaze.model.finding import FunctionFinding, PartFinding, SiteFinding
from gaze.model.report import CheckReport
from gaze.model.settings import Gates, Settings
from gaze.model.taxonomy import EffectType, Evidence, Label, Verdict
from gaze.score.assemble import build_report

Measured = tuple[Effect, list[SiteFinding]]

CHECKED = PartFinding(
    Verdict.CHECKED,
    Evidence.PROVED,
    checked_by=("tests/test_shop.py::test_total",),
    assertion="tests/test_shop.py:9",
    probe="one higher",
)
UNKNOWN = PartFinding(Verdict.UNKNOWN, Evidence.INFERRED, reason="no probe can break a lock")
CRASH_ONLY = PartFinding(
    Verdict.CRASH_ONLY,
    Evidence.PROVED,
    reached_by=("tests/test_shop.py::test_pay",),
    missed="one higher",
    crashed="tests/test_shop.py::test_pay",
)
SHALLOW = PartFinding(
    Verdict.SHALLOW,
    Evidence.PROVED,
    checked_by=("tests/test_shop.py::test_add",),
    assertion="tests/test_shop.py:4",
    probe="skipped",
    reached_by=("tests/test_shop.py::test_add",),
    missed="one lower",
)
UNCHECKED = PartFinding(
    Verdict.UNCHECKED,
    Evidence.PROVED,
    reached_by=("tests/test_shop.py::test_add", "tests/test_shop.py::test_pay"),
    missed="one higher",
)
NOT_RUN = PartFinding(Verdict.NOT_RUN, Evidence.PROVED)
FIX = """\
--- a/tests/test_shop.py
+++ b/tests/test_shop.py
@@ -4 +4,2 @@
     assert cart.items
+    assert cart.tag == '<img src=x>'
"""
BEST_FIRST = [CHECKED, SHALLOW, CRASH_ONLY, UNCHECKED, NOT_RUN, UNKNOWN]


def effect(
    *sites: PartFinding | dict[str, PartFinding],
    target: str = "self.items",
    label: Label = Label.CONTRACTUAL,
    line: int = 13,
    via: str | None = None,
) -> Measured:
    """A site is the finding of its only part, or those of its parts by name."""
    parts = [site if isinstance(site, dict) else {target: site} for site in sites]
    signals = (Signal("visibility", 8, "the function is public"),)
    return Effect(
        EffectType.RECEIVER_MUTATION,
        target,
        f"changes {target}",
        f"assert on {target} after the call",
        [Site(at, 0, at, list(map(Part, names)), via) for at, names in enumerate(parts, line)],
        Classification(label, 83, signals),
    ), [list(each.values()) for each in parts]


def function(
    *effects: Measured,
    name: str = "Cart.add",
    file: str = "src/shop.py",
    line: int = 7,
    complexity: int = 4,
    lines: tuple[int, int] | None = (7, 10),
    probed: bool = True,
) -> FunctionFinding:
    """`lines` is executed and total statements."""
    code = Function(
        language="python",
        file=file,
        name=name,
        short_name=name.rpartition(".")[2],
        receiver=None,
        package="shop",
        signature="()",
        public=True,
        line=line,
        column=0,
        end_line=line + 20,
        body_lines=[(line + 1, line + 20)],
        complexity=complexity,
        effects=[found for found, _ in effects],
    )
    executed, statements = lines or (None, None)
    sites = [sites for _, sites in effects] if probed else None
    return FunctionFinding(code, statements, executed, sites)


def report(
    *findings: FunctionFinding, diagnostics: tuple[Diagnostic, ...] = (), **gates: float
) -> CheckReport:
    return build_report(list(findings), list(diagnostics), Settings(gates=Gates(**gates)))
