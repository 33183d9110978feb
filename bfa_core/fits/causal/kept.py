"""A new arrow changes one equation, so the others can be kept from the last fit."""

from collections.abc import Callable, Hashable

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.variables import Variables

type Reuse = Callable[[Hashable, Callable[[], RegressionFit]], RegressionFit]


def fit_afresh(request: Hashable, fit: Callable[[], RegressionFit]) -> RegressionFit:
    return fit()


class KeptEquations:
    """Those of the latest DAG on one table. An equation's seed is its own, so keeping it changes no draw."""

    def __init__(self) -> None:
        self._shared: Hashable = None
        self._variables: Variables | None = None
        self._fits: dict[Hashable, RegressionFit] = {}

    def variables(self, shared: Hashable, take: Callable[[], Variables]) -> Variables:
        """`shared` names all that the next DAG's equations have in common."""
        if shared != self._shared or self._variables is None:
            self._shared, self._variables, self._fits = shared, take(), {}
        return self._variables

    def for_next_dag(self) -> Reuse:
        """A request names the rest."""
        earlier, self._fits = self._fits, {}
        now = self._fits

        def reuse(request: Hashable, fit: Callable[[], RegressionFit]) -> RegressionFit:
            now[request] = earlier[request] if request in earlier else fit()
            return now[request]

        return reuse
