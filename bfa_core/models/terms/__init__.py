"""The kinds of term that a linear predictor is the sum of."""

from bfa_core.models.terms.base import Term
from bfa_core.models.terms.fixed import Fixed

TERMS: dict[str, type[Term]] = {
    "fixed": Fixed,
}
