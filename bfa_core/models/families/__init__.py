"""How an outcome can scatter around its expected value: one file for each family."""

from dataclasses import dataclass, field
from typing import Self

from bfa_core.errors import InputError, require_one_of
from bfa_core.models.families.base import Family
from bfa_core.models.families.binary import Binary
from bfa_core.models.families.count import Count
from bfa_core.models.families.normal import Gaussian
from bfa_core.models.families.ordinal import Ordinal
from bfa_core.models.families.positive import Positive
from bfa_core.models.families.robust import Robust
from bfa_core.models.families.unordered import Unordered

FAMILIES: dict[str, Family] = {
    "normal": Gaussian(),
    "robust": Robust(),
    "positive": Positive(),
    "binary": Binary(),
    "count": Count(),
    "ordinal": Ordinal(),
    "unordered": Unordered(),
}
USUAL, FOR_TWO_VALUES = "normal", "binary"
ZERO_CHOICES = ("auto", "plain", "inflated")
_WRONG_SIZE = (
    "Trials go with the yes/no (binary) family, as failures do, and an exposure with the count family."
)


def family_for_labels(count: int, is_ordered: bool) -> str:
    return FOR_TWO_VALUES if count <= 2 else "ordinal" if is_ordered else "unordered"


@dataclass(frozen=True)
class OutcomeChoice:
    family: str = USUAL
    size: str | None = None  # the column of trials, or of exposure
    event: str | None = None  # the value whose probability is modelled
    reason: str = field(default="", compare=False, repr=False)  # if it was chosen for the user
    size_is_failures: bool = field(default=False, kw_only=True)  # and so the trials are the outcome plus it
    zeros: str = field(default="auto", repr=False)  # one of ZERO_CHOICES
    splits_dispersion: bool = field(default=True, repr=False)  # of counts, where groups differ in it
    narrows_priors: bool = field(default=True, repr=False)  # for log odds, where predictors are many
    has_equation: bool = field(default=True, repr=False)  # in a DAG. Without one, effects come by adjustment

    def __post_init__(self) -> None:
        require_one_of("family", self.family, tuple(FAMILIES))
        require_one_of("zeros", self.zeros, ZERO_CHOICES)
        if self.zeros == "inflated" and not isinstance(FAMILIES[self.family], Count):
            raise InputError(
                "Extra zeros go with the count family. The positive family allows zeros as it is."
            )
        if self.size is not None and not FAMILIES[self.family].size:
            raise InputError(_WRONG_SIZE)
        if self.size_is_failures and (self.size is None or FAMILIES[self.family].size != "trials"):
            raise InputError(_WRONG_SIZE)

    @classmethod
    def of(
        cls,
        family: str,
        trials: str | None,
        exposure: str | None,
        event: str | None,
        failures: str | None = None,
    ) -> Self:
        if failures is not None:
            if trials is not None or exposure is not None:
                raise InputError("Give the column of failures alone, without trials or an exposure.")
            return cls(family, failures, event, size_is_failures=True)
        choice = cls(family, exposure if trials is None else trials, event)
        for kind, column in (("trials", trials), ("exposure", exposure)):
            if column is not None and FAMILIES[family].size != kind:
                raise InputError(_WRONG_SIZE)
        return choice
