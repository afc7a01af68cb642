"""What an assertion could say at a point. `_gaze_probe.fixing` finds them, in the tests."""

import re
from dataclasses import dataclass

from gaze.fix.python.points import Point

PLACEHOLDER = re.compile(r"""\b_gaze_\w+""")


@dataclass(eq=False)
class Condition:
    point: Point
    subject: str
    """An expression, in which the point's operands go by their names."""
    relation: str
    """==, is, in (`expected` is in the subject), true, false, approx, isinstance, raises, warns,
    called (a mock's own assertion), or long: the value is steady, but too long to write."""
    expected: str
    imports: tuple[tuple[str, str], ...]
    cost: float
    """How far-fetched it reads. Below zero, the test all but says it already."""
    name: str
    """For a variable that holds what it looks at, if the class of that suggests one."""
    source: str
    code: bytes | None
    """`source`, compiled by the project's Python."""
    column: tuple[str, ...] = ()
    """The expected value for each row of the test's parameters."""

    @property
    def operands(self) -> list[str]:
        return PLACEHOLDER.findall(f"{self.subject} {self.expected}")

    @property
    def is_narrowing(self) -> bool:
        return self.relation in ("raises", "warns")

    @property
    def is_claim(self) -> bool:
        """It is in the statement's own terms."""
        return (self.subject, self.relation, self.expected) in self.point.claims
