"""Bayes factors as numbers and as grades."""

from math import floor, log

from bfa_core.views.numbers import decimals_for, fixed

MODERATE = 3
# The conventional grades, each from this factor up.
GRADES = {100: "extreme", 30: "very strong", 10: "strong", MODERATE: "moderate", 1: "weak"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_RAISED)


def factor_of(log_factor: float, digits: int = 2) -> str:
    """A factor of any size, from its natural log."""
    if -3 <= (log10 := log_factor / log(10)) < 5:
        rounded = float(f"{10**log10:.{digits}g}")
        return fixed(rounded, decimals_for(rounded) + digits - 2)
    mantissa, carry = f"{10 ** (log10 % 1):.1e}".split("e")
    return f"{mantissa} × {power_of_ten(floor(log10) + int(carry))}"


def grade_of(log_factor: float) -> str:
    return next(name for least, name in GRADES.items() if abs(log_factor) >= log(least))
