"""A condition as a statement: with `assert`, or with a method of unittest's."""

_WITH_ASSERT = {
    "==": "assert {0} == {1}",
    "is": "assert {0} is {1}",
    "in": "assert {1} in {0}",
    "true": "assert {0}",
    "false": "assert not {0}",
    "approx": "assert {0} == {approx}({1})",
    "isinstance": "assert isinstance({0}, {1})",
    "called": "{0}.{1}",
}
_WITH_METHODS = {
    "==": "self.assertEqual({0}, {1})",
    "is": "self.assertIs({0}, {1})",
    "in": "self.assertIn({1}, {0})",
    "true": "self.assertTrue({0})",
    "false": "self.assertFalse({0})",
    "approx": "self.assertAlmostEqual({0}, {1})",
    "isinstance": "self.assertIsInstance({0}, {1})",
    "called": "{0}.{1}",
}


def with_assert(subject: str, relation: str, expected: str, approx: str) -> str:
    return _WITH_ASSERT[relation].format(subject, expected, approx=approx)


def with_method(subject: str, relation: str, expected: str, is_expected_first: bool) -> str:
    if (relation, expected) == ("is", "None"):
        return f"self.assertIsNone({subject})"
    if is_expected_first and relation in ("==", "approx"):
        subject, expected = expected, subject
    return _WITH_METHODS[relation].format(subject, expected)
