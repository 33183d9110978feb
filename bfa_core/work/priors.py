"""A regression's priors as settings. One that is set by hand keeps its meaning, or is not used."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import AfterValidator, Field

from bfa_core.models.distributions import Exponential, Normal, Uniform
from bfa_core.models.families import FAMILIES, OutcomeChoice
from bfa_core.models.model import Formula
from bfa_core.models.priors import PRESETS, Distribution, Priors
from bfa_core.work.declared import MODEL_PAGES, Interaction
from bfa_core.work.outcome import scale_of
from bfa_core.work.renaming import column_pattern
from bfa_core.work.setting import (
    Column,
    Flag,
    Level,
    Parameter,
    Setting,
    Settings,
    declare,
    declare_choice,
    declare_number,
)

SD_RANGE = (0.05, 5)
MAX_PINNED = 6
_KINDS = {"Normal": Normal, "Exponential": Exponential, "Uniform": Uniform}


def distribution(stored: Mapping[str, Any]) -> Distribution:
    return _KINDS[stored["kind"]](**{key: value for key, value in stored.items() if key != "kind"})


def as_stored(prior: Distribution) -> dict[str, Any]:
    return {"kind": type(prior).__name__, **asdict(prior)}


class SetPrior(TypedDict):
    """A prior, with what its numbers meant when it was set."""

    typed: dict[str, Any]
    in_own_units: NotRequired[dict[str, Any] | None]
    standardised: Flag
    event: NotRequired[Level | None]
    size: NotRequired[Column | None]


def _valid(edited: dict[str, SetPrior]) -> dict[str, SetPrior]:
    try:
        for name, one in edited.items():
            for stored in filter(None, [one.get("in_own_units")]), [one["typed"]]:
                hash(Priors(changed=tuple((name, distribution(form)) for form in stored)))
    except (KeyError, OverflowError, TypeError) as error:
        raise ValueError("not a prior") from error
    return edited


Edited = Annotated[dict[Parameter, SetPrior], AfterValidator(_valid)]
Width = Annotated[float, Field(strict=True, ge=SD_RANGE[0], le=SD_RANGE[1])] | None


class ChosenPriors(TypedDict):
    preset: Literal["weak", "textbook"]
    alpha_sd: Width
    beta_sd: Width
    edited: Edited


class Pinned(TypedDict):
    predictors: list[Column]
    interactions: list[Interaction]
    priors: ChosenPriors


PRESET = {
    page: declare_choice(
        f"{page}.preset",
        {name: name.capitalize() for name in PRESETS},
        label="Priors",
        help="A prior says what is plausible before seeing the data. Weak priors suit any data. The "
        "textbook's are narrow, and suit its examples. The sliders are in SDs of the columns.",
    )
    for page in MODEL_PAGES
}
ALPHA_SD = {page: declare_number(f"{page}.alpha_sd", SD_RANGE, step=0.05) for page in MODEL_PAGES}
BETA_SD = {page: declare_number(f"{page}.beta_sd", SD_RANGE, step=0.05) for page in MODEL_PAGES}
# These two belong to an outcome and its scale.
EDITED = {page: declare(f"{page}.priors", Edited, per=tuple[Column, str], default={}) for page in MODEL_PAGES}
PINNED = declare(
    "regression.pins",
    Annotated[list[Pinned], Field(max_length=MAX_PINNED)],
    per=tuple[Column, str],
    default=(),
)


@dataclass(frozen=True)
class Equation:
    """What gives a prior's numbers their meaning."""

    y: str
    outcome: OutcomeChoice
    formula: Formula
    amounts: Collection[str]  # the columns that are taken as numbers
    standardised: bool

    def own(self, setting: Setting) -> Setting:
        return setting.of(self.y, scale_of(self.outcome.family))

    def record(self, typed: Distribution, in_own_units: Distribution) -> SetPrior:
        return {
            "typed": as_stored(typed),
            "in_own_units": as_stored(in_own_units),
            "standardised": self.standardised,
            "event": self.outcome.event,
            "size": self.outcome.size,
        }

    def priors(self, chosen: ChosenPriors) -> Priors:
        changed = [
            (name, prior) for name, one in chosen["edited"].items() if (prior := self._meant(name, one))
        ]
        return Priors(chosen["preset"], tuple(changed), chosen["alpha_sd"], chosen["beta_sd"])

    def _meant(self, name: str, one: SetPrior) -> Distribution | None:
        stored: dict[str, Any] | None = one["typed"]
        if one["standardised"] != self.standardised:
            stored = None if self._moves_with_centring(name) else one.get("in_own_units")
        if stored is None or one.get("size") != self.outcome.size:
            return None
        prior = distribution(stored)
        # The log odds of the other value are the same, with the sign turned.
        turned = one.get("event") not in (None, self.outcome.event)
        if turned and FAMILIES[self.outcome.family].has_levels:
            return None
        return replace(prior, mean=-prior.mean) if turned and isinstance(prior, Normal) else prior

    def _moves_with_centring(self, name: str) -> bool:
        """An intercept, or a slope that interacts, holds where the numbers are 0 or at their means."""
        if name == "sigma":
            return False
        amounts = set(self.amounts)
        own = set(column_pattern(self.formula.predictors).findall(name)) & amounts
        terms = [*((one,) for one in self.formula.predictors), *self.formula.interactions]
        return any(set(term) & amounts > own for term in terms)


def chosen_priors(settings: Settings, page: str, equation: Equation | None = None) -> ChosenPriors:
    return {
        "preset": settings[PRESET[page]],
        "alpha_sd": settings[ALPHA_SD[page]],
        "beta_sd": settings[BETA_SD[page]],
        "edited": settings[equation.own(EDITED[page])] if equation else {},
    }
