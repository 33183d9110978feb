"""From the priors that a user asks for to one for each parameter, on the fitted scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from bfa_core.arrays import Floats
from bfa_core.errors import InputError, is_number, require_one_of
from bfa_core.models.design import Design
from bfa_core.models.distributions import Exponential, Normal, Uniform
from bfa_core.models.families.base import Family
from bfa_core.models.outcome import Outcome
from bfa_core.models.terms.base import Term

type Distribution = Normal | Exponential | Uniform


class Widths(NamedTuple):
    """Prior SDs, in SDs of the columns."""

    intercept: float
    level: float
    slope: float


_KINDS: dict[str, tuple[type, ...]] = {"sigma": (Exponential, Uniform), "sd": (Exponential,)}
PRESETS = {"weak": Widths(2.5, 2.5, 2.5), "textbook": Widths(0.2, 0.5, 0.5)}

# What a prior may let a coefficient add to the outcome, in the outcome's SDs. Beside a wider prior, rounding
# error hides what the data say about the other coefficients. Within a narrower one no peak can be found.
NARROWEST, WIDEST = 1e-10, 1e12


@dataclass(frozen=True)
class Priors:
    """A preset, and what differs from it.

    `changed` pairs a name with a distribution. The most specific name wins: a parameter such as
    "alpha[clade=Ape]", then its term "alpha[clade]", then "alpha" or "beta" for all of that kind. "sd" is
    for the SDs between units.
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
            if not isinstance(prior, kinds := _KINDS.get(name, (Normal,))):
                allowed = " or ".join(kind.__name__ for kind in kinds)
                raise InputError(f"The prior for “{name}” must be a bfa.{allowed}, not {prior!r}.")

    @classmethod
    def of(cls, priors: "PriorChoice") -> "Priors":
        if isinstance(priors, Priors):
            return priors
        return cls(changed=tuple(priors.items())) if isinstance(priors, Mapping) else cls(priors)

    def width_for(self, term: Term) -> float | None:
        return self.beta_sd if term.symbol == "beta" else self.alpha_sd

    def require_used(self, designs: Sequence[Design]) -> None:
        known = {name for design in designs for name in prior_names(design)} if self.changed else ()
        if unknown := [name for name, _ in self.changed if name not in known]:
            names = ", ".join([*dict.fromkeys(term.name for one in designs for term in one.terms), "sigma"])
            raise InputError(
                f"There is a prior for “{unknown[0]}”, which is not in the model. It has {names}."
            )

    def only_for(self, design: Design) -> Self:
        known = prior_names(design) if self.changed else ()
        return replace(self, changed=tuple(pair for pair in self.changed if pair[0] in known))


type PriorChoice = str | Mapping[str, Distribution] | Priors


def prior_names(design: Design) -> set[str]:
    return {"alpha", "beta", *_KINDS, *design.names, *(term.name for term in design.terms)}


def own_units(design: Design, term: Term, outcome: Outcome) -> tuple[float, float]:
    """The shift and factor that take a term's coefficients from the fitted scale to the columns' units."""
    # The first term carries the outcome's level. Any other alphas add to it.
    shift = outcome.centre if term is design.terms[0] else 0.0
    return shift, outcome.scale / term.scale


def preset_priors(priors: Priors, design: Design, outcome: Outcome, family: Family) -> tuple[Floats, Floats]:
    """The mean and SD of each coefficient's normal prior, before any is changed or widened."""
    widths, is_weak = PRESETS[priors.preset], priors.preset == "weak"
    means, sds = np.zeros(design.size), np.empty(design.size)
    for term, span in design.spans.items():
        sds[span] = priors.width_for(term) or (
            widths.slope if term.symbol == "beta" else widths.level if term.categories else widths.intercept
        )
        if is_weak and not outcome.standardised:
            sds[span] *= outcome.unit * term.prior_stretch(design.terms)
        if term.settled_sds is not None:
            sds[span] = term.settled_sds
    if is_weak or family.has_units:
        means[design.spans[design.terms[0]]] = family.prior_centre(outcome, widths.intercept)
    return means, sds


def stated_priors(priors: Priors, design: Design, outcome: Outcome) -> dict[int, tuple[float, float]]:
    """The mean and SD that the user gave a coefficient, by its position."""
    changed, stated = dict(priors.changed), {}
    for term, span in design.spans.items() if changed else ():
        for position, name in enumerate(design.names[span], span.start):
            prior = changed.get(name) or changed.get(term.name) or changed.get(term.symbol)
            if isinstance(prior, Normal):
                shift, factor = own_units(design, term, outcome) if prior.own_units else (0, 1)
                stated[position] = (prior.mean - shift) / factor, prior.sd / factor
    return stated


def require_in_scale(means: Floats, sds: Floats, units: Floats, names: Sequence[str]) -> None:
    """`units` are the coefficients that would each add one SD to the outcome."""
    if (beyond := (sds < NARROWEST * units) | (np.maximum(sds, np.abs(means)) > WIDEST * units)).any():
        raise _out_of_scale(names[int(beyond.argmax())])


def _out_of_scale(name: str) -> InputError:
    return InputError(
        f"The prior for “{name}” is too far from the scale of the data to compute with. Choose one nearer "
        "to that scale, or use the weak priors."
    )


def shared_sigma_prior(priors: Priors, outcome: Outcome) -> Exponential | Uniform:
    prior = dict(priors.changed).get("sigma")
    if not isinstance(prior, Exponential | Uniform):
        return Exponential(1 if priors.preset == "textbook" else outcome.scale / outcome.unit)
    factor = 1 / outcome.scale if prior.own_units else 1
    size = factor * (prior.high if isinstance(prior, Uniform) else 1 / prior.rate)
    if not NARROWEST <= size * outcome.scale / outcome.unit <= WIDEST:
        raise _out_of_scale("sigma")
    return prior.times(factor)


def mean_unit_sd(priors: Priors, outcome: Outcome) -> float:
    """The mean of the exponential prior on each SD between units."""
    prior, usual = dict(priors.changed).get("sd"), outcome.unit / outcome.scale
    if not isinstance(prior, Exponential):
        return usual
    mean = 1 / prior.rate / (outcome.scale if prior.own_units else 1)
    if not NARROWEST <= mean / usual <= WIDEST:
        raise _out_of_scale("sd")
    return mean
