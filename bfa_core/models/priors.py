"""From the priors that a user asks for to one for each parameter, on the fitted scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod, sqrt
from typing import NamedTuple, Self

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, is_number, require_one_of
from bfa_core.models.design import Design, Numeric, Term, cell_codes
from bfa_core.models.distributions import Exponential, Normal, Uniform
from bfa_core.models.families import Family
from bfa_core.models.least_squares import LeastSquares
from bfa_core.models.outcome import Response, overall_level

type Distribution = Normal | Exponential | Uniform


class Widths(NamedTuple):
    """Prior SDs, in SDs of the columns."""

    intercept: float
    level: float
    slope: float


PRESETS = {"weak": Widths(2.5, 2.5, 2.5), "textbook": Widths(0.2, 0.5, 0.5)}

# What a prior may let a coefficient add to the outcome, in the outcome's SDs. Beside a wider prior, rounding
# error hides what the data say about the other coefficients. Within a narrower one no peak can be found.
NARROWEST, WIDEST = 1e-10, 1e12


@dataclass(frozen=True)
class Priors:
    """A preset, and what differs from it.

    `changed` pairs a name with a distribution. The most specific name wins: a parameter such as
    "alpha[clade=Ape]", then its term "alpha[clade]", then "alpha" or "beta" for all of that kind.
    """

    preset: str = "weak"
    changed: tuple[tuple[str, Distribution], ...] = ()
    alpha_sd: float | None = None  # these two replace the preset's widths
    beta_sd: float | None = None

    def __post_init__(self) -> None:
        require_one_of("priors", self.preset, tuple(PRESETS))
        for name, sd in (("alpha_sd", self.alpha_sd), ("beta_sd", self.beta_sd)):
            if sd is not None and not (is_number(sd) and sd > 0):
                raise InputError(f"{name} must be a finite number above 0, not {sd!r}.")
        object.__setattr__(self, "changed", tuple(dict(self.changed).items()))
        for name, prior in self.changed:
            if not isinstance(prior, Exponential | Uniform if name == "sigma" else Normal):
                allowed = "Exponential or Uniform" if name == "sigma" else "Normal"
                raise InputError(f"The prior for “{name}” must be a bfa.{allowed}, not {prior!r}.")

    @classmethod
    def of(cls, priors: "PriorChoice") -> "Priors":
        if isinstance(priors, Priors):
            return priors
        return cls(changed=tuple(priors.items())) if isinstance(priors, Mapping) else cls(priors)

    def require_used(self, designs: Sequence[Design]) -> None:
        known = {name for design in designs for name in prior_names(design)} if self.changed else ()
        if unknown := [name for name, _ in self.changed if name not in known]:
            names = ", ".join([*dict.fromkeys(term.name for one in designs for term in one.terms), "sigma"])
            raise InputError(
                f"There is a prior for “{unknown[0]}”, which is not in the model. It has {names}."
            )

    def only_for(self, design: Design) -> Self:
        known = prior_names(design)
        return replace(self, changed=tuple(pair for pair in self.changed if pair[0] in known))


type PriorChoice = str | Mapping[str, Distribution] | Priors


def prior_names(design: Design) -> set[str]:
    return {"alpha", "beta", "sigma", *design.names, *(term.name for term in design.terms)}


def own_units(design: Design, term: Term, outcome: Numeric) -> tuple[float, float]:
    """The shift and factor that take a term's coefficients from the fitted scale to the columns' units."""
    # The first term carries the outcome's level. Any other alphas add to it.
    shift = outcome.centre if term is design.terms[0] else 0.0
    return shift, outcome.scale / prod(column.scale for column in term.numerics)


def coefficient_priors(
    priors: Priors, design: Design, outcome: Numeric, data: LeastSquares, family: Family
) -> tuple[Floats, Floats]:
    """The mean and SD of each coefficient's normal prior."""
    changed = dict(priors.changed)
    priors.require_used([design])
    means, sds = np.empty(design.size), np.empty(design.size)
    for term, span in design.spans.items():
        means[span], sds[span] = _preset(priors, design, term, outcome, family)
        adapts = priors.preset == "weak" and family.linear
        if adapts and term.categories and not term.numerics:
            sds[span] *= _extra_width(term, data.residuals * outcome.scale / outcome.unit)
        if adapts and not (priors.beta_sd if term.numerics else priors.alpha_sd):
            # The data can put a coefficient far outside any fixed prior, as they do for x beside x².
            distance = np.abs(data.best[span] - means[span])
            if (far := distance > 2 * sds[span]).any():
                far &= distance > 3 * data.standard_errors[span]
                sds[span] = np.where(far, 2 * distance, sds[span])
        if not changed:
            continue
        for position, name in enumerate(design.names[span], span.start):
            prior = changed.get(name) or changed.get(term.name) or changed.get(term.symbol)
            if isinstance(prior, Normal):
                shift, factor = own_units(design, term, outcome) if prior.own_units else (0, 1)
                means[position], sds[position] = (prior.mean - shift) / factor, prior.sd / factor
    unit = outcome.unit / outcome.scale * sqrt(data.n) / data.column_norms
    if (beyond := (sds < NARROWEST * unit) | (np.maximum(sds, np.abs(means)) > WIDEST * unit)).any():
        raise _out_of_scale(design.names[beyond.argmax()])
    return means, sds


def _out_of_scale(name: str) -> InputError:
    return InputError(
        f"The prior for “{name}” is too far from the scale of the data to compute with. Choose one nearer "
        "to that scale, or use the weak priors."
    )


def _preset(
    priors: Priors, design: Design, term: Term, outcome: Numeric, family: Family
) -> tuple[float, float]:
    widths = PRESETS[priors.preset]
    if term.numerics:
        sd = priors.beta_sd or widths.slope
    else:
        sd = priors.alpha_sd or (widths.level if term.categories else widths.intercept)
    level = outcome.mean if family.linear and not outcome.standardised else 0.0
    if isinstance(outcome, Response) and abs(overall := overall_level(outcome, family)) > widths.intercept:
        level = overall  # rare events and large counts lie far from a prior around 0
    mean = level if term is design.terms[0] and priors.preset == "weak" else 0.0
    if outcome.standardised or priors.preset == "textbook":
        return mean, sd
    # Weak priors stay weak in any units. Far from 0, what a slope adds must be open to the lower terms.
    sd *= outcome.unit / prod(column.sd for column in term.numerics)
    extra = [
        prod(column.mean / column.sd for column in set(other.numerics) - set(term.numerics))
        for other in design.terms
        if set(other.numerics) > set(term.numerics)
    ]
    return mean, sd * sqrt(1 + sum(one**2 for one in extra))


def _extra_width(term: Term, residuals: Floats) -> Floats:
    """Where a small level varies far more than the whole outcome, a weak prior is in its SDs."""
    codes = cell_codes(term.categories)
    squares, counts = np.bincount(codes, residuals**2, term.size), np.bincount(codes, minlength=term.size)
    spreads = np.sqrt(squares / np.maximum(counts - 1, 1))
    return np.where(spreads > 1.5, spreads, 1)


def shared_sigma_prior(priors: Priors, outcome: Numeric) -> Exponential | Uniform:
    prior = dict(priors.changed).get("sigma")
    if not isinstance(prior, Exponential | Uniform):
        return Exponential(1 if priors.preset == "textbook" else outcome.scale / outcome.unit)
    factor = 1 / outcome.scale if prior.own_units else 1
    size = factor * (prior.high if isinstance(prior, Uniform) else 1 / prior.rate)
    if not NARROWEST <= size * outcome.scale / outcome.unit <= WIDEST:
        raise _out_of_scale("sigma")
    return prior.times(factor)
