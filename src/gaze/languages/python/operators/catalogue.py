"""Every operator. Of two that give the same code, the earlier one keeps the mutant."""

from gaze.languages.python.operators import calculation, calls, conditions, control, literals

CATALOGUE = (
    calculation.ARITHMETIC,
    conditions.COMPARISON,
    conditions.LOGICAL,
    literals.BOOLEAN,
    literals.NUMBERS,
    calculation.UNARY,
    calculation.BITWISE,
    calculation.INCREMENT,
    calculation.ASSIGNMENT,
    control.BRANCH,
    control.STATEMENT,
    control.LOOP,
    literals.STRINGS,
    literals.NONE,
    conditions.MEMBERSHIP,
    conditions.IDENTITY,
    calls.ARGUMENTS,
    calls.RETURNS,
    calls.CHAIN,
)
