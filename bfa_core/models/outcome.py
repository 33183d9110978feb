"""Turn a column into the outcome that a family needs, or say why it cannot be one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, require_one_of
from bfa_core.models import columns
from bfa_core.models.design import Category, Design, Numeric
from bfa_core.models.families import FAMILIES, Family
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.ties import MIN_TIED

_WRONG_SIZE = "Trials go with the yes/no (binary) family, and an exposure with the count family."
_NEGATIVE_WORDS = {"no", "n", "false", "fail", "failed", "absent", "negative", "none", "control", "0"}


@dataclass(frozen=True)
class OutcomeChoice:
    family: str = "normal"
    size: str | None = None  # the column of trials, or of exposure
    event: str | None = None  # the value whose probability is modelled

    def __post_init__(self) -> None:
        require_one_of("family", self.family, tuple(FAMILIES))
        if self.size is not None and FAMILIES[self.family].linear:
            raise InputError(_WRONG_SIZE)

    @classmethod
    def of(cls, family: str, trials: str | None, exposure: str | None, event: str | None) -> Self:
        if (trials is not None and family != "binary") or (exposure is not None and family != "count"):
            raise InputError(_WRONG_SIZE)
        return cls(family, exposure if trials is None else trials, event)


@dataclass(frozen=True, eq=False)
class Response(Numeric):
    """A share or a rate. Its coefficients are on the link's scale, which is never standardised."""

    column: Numeric | Category
    size: Numeric | None
    event: str | None

    @property
    def centre(self) -> float:
        return 0.0

    @property
    def scale(self) -> float:
        return 1.0

    @property
    def unit(self) -> float:
        return 1.0

    @property
    def sizes(self) -> Floats:
        return self.size.values if self.size else np.ones(len(self.values))


def two_values(column: Numeric | Category) -> tuple[str, str] | None:
    """The non-event and the event, if the column has exactly two values: the later one, or the "yes"."""
    if isinstance(column, Numeric):
        low, high = map(columns.level_name, column.range)
        return (low, high) if column.two_valued and low != high else None
    return event_last(*column.shown) if len(column.shown) == 2 else None


def event_last(first: str, second: str) -> tuple[str, str]:
    return (second, first) if second.casefold() in _NEGATIVE_WORDS else (first, second)


def outcome_for(
    column: Numeric | Category, size: Numeric | None, choice: OutcomeChoice, standardize: bool
) -> Numeric:
    name, event = column.name, None
    if choice.family == "binary" and size is None:
        values, event = _events(column, choice.event)
        name = f"{name} = {event}"
    elif isinstance(column, Category):
        raise InputError(
            f"“{name}” holds text, such as “{column.shown[0][:40]}”, so it needs the yes/no (binary) family."
            if len(column.levels) == 2
            else no_family_fits(column.name, len(column.levels))
        )
    elif FAMILIES[choice.family].linear:
        columns.require_variation(name, column.values)
        return column
    else:
        values = _per_size(column, size, choice.family)
        name = f"{name} {'out of' if choice.family == 'binary' else 'per'} {size.name}" if size else name
    return Response(
        name, values, float(values.mean()), float(values.std()) or 1.0, standardize, column, size, event
    )


def no_family_fits(name: str, labels: int) -> str:
    return (
        f"“{name}” holds text with {labels:,} different labels, and no family fits that as an "
        "outcome. On the Data page, merge its levels into two, or treat it as a number."
    )


def _events(column: Numeric | Category, event: str | None) -> tuple[Floats, str]:
    if isinstance(column, Numeric) and column.range in ((0, 0), (1, 1)):
        return column.values, "1"
    if (pair := two_values(column)) is None:
        if isinstance(column, Category):
            raise InputError(no_family_fits(column.name, len(column.levels)))
        raise InputError(
            f"A yes/no outcome has two values, unlike “{column.name}”. If it counts successes, choose "
            "the column of trials too."
        )
    if isinstance(event, bool) and isinstance(column, Numeric):
        event = str(int(event))
    event = pair[1] if event is None else columns.level_name(event)
    require_one_of("event", event, pair)
    if isinstance(column, Category):
        return 1.0 * (column.codes == column.position(event)), event
    return 1.0 * (column.values == column.range[pair.index(event)]), event


def _per_size(column: Numeric, size: Numeric | None, family: str) -> Floats:
    for counted in [column, *([size] if size and family == "binary" else [])]:
        wrong = counted.values[
            (counted.values < 0)
            | (np.abs(counted.values - np.rint(counted.values)) > 1e-9)
            | (counted.values > 1e15)
        ]
        if len(wrong):
            raise InputError(
                f"“{counted.name}” holds {wrong[0]:.12g}, but counts are whole numbers from 0 up, never "
                "negative or "
                "fractional. Correct it, or choose the normal or robust family."
            )
    if size is None:
        return np.rint(column.values)
    if size.range[0] <= 0:
        raise InputError(
            f"“{size.name}” must be above 0 in every row. Filter out the others on the Data page."
        )
    if family == "binary" and (column.values > size.values + 1e-9).any():
        raise InputError(
            f"“{column.name}” is larger than its trials, “{size.name}”, in some rows. Check the two columns."
        )
    return np.rint(column.values) / size.values


def working_values(outcome: Numeric, family: Family) -> Floats:
    """The outcome on the fitted scale. For a link, a finite stand-in that is good enough to start from."""
    if not isinstance(outcome, Response):
        return outcome.to_fitted(outcome.values)
    return family.link((outcome.values * outcome.sizes + 0.5) / (outcome.sizes + (family.name == "binary")))


def overall_level(outcome: Response, family: Family) -> float:
    total = outcome.sizes.sum()
    return float(family.link((outcome.values @ outcome.sizes + 0.5) / (total + (family.name == "binary"))))


def _tied_level(design: Design, outcome: Numeric) -> str | None:
    for category in dict.fromkeys(one for term in design.terms for one in term.categories):
        cells, repeats = np.unique(category.codes + 1j * outcome.values, return_counts=True)
        codes = cells.real.astype(np.intp)
        if (tied := (repeats >= MIN_TIED) & (2 * repeats > np.bincount(category.codes)[codes])).any():
            return f"“{category.name}” is {category.levels[codes[tied.argmax()]]}"
    return None


def resistant_fit(design: Design, outcome: Numeric, data: LeastSquares) -> tuple[Floats, Floats]:
    """Coefficients that wild rows cannot move, and their residuals with the wild ones pulled in.

    A Student t's likelihood has no upper bound once over half the rows can be fitted exactly.
    """
    y, best, residuals = outcome.to_fitted(outcome.values), data.best, data.residuals
    values, counts = np.unique(outcome.values, return_counts=True)
    cause = None
    if 2 * counts.max() > design.n:
        cause = (
            f"{counts.max():,} of {design.n:,} rows are tied at “{outcome.name}” = "
            f"{values[counts.argmax()]:g}"
        )
    elif tied := _tied_level(design, outcome):
        cause = f"over half of the rows where {tied} are tied at one value"
    elif 2 * len(data.root) >= design.n:
        cause = (
            f"its {len(data.root):,} coefficients could pass exactly through half of the {design.n:,} rows"
        )
    scale = previous = np.inf
    for _ in range(0 if cause else 200):
        scale = float(np.median(np.abs(residuals)))
        if scale < 1e-13:
            cause = "over half of the rows are tied to one exact fit"
        if cause or abs(previous - scale) < 0.002 * scale:
            break
        gram, products, _ = design.gram(residuals, weights=1 / (1 + (residuals / scale) ** 2))
        basis = data.inverse_root
        best = best + basis @ np.linalg.lstsq(basis.T @ gram @ basis, products @ basis)[0]
        residuals, previous = y - design.times(best), scale
    if cause:
        raise InputError(
            f"The robust family cannot be fitted: {cause}. It would call all other rows outliers. Use "
            "the normal family."
        )
    return best, np.clip(residuals, -6 * scale, 6 * scale)
