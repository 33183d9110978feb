"""A new arrow changes one equation, so the others can be kept from the last fit."""

from collections.abc import Callable, Hashable

from bfa_core.fits.regression.fit import RegressionFit

type Reuse = Callable[[Hashable, Callable[[], RegressionFit]], RegressionFit]


def fit_afresh(request: Hashable, fit: Callable[[], RegressionFit]) -> RegressionFit:
    return fit()


class KeptEquations:
    """Those of the latest DAG on one table. An equation's seed is its own, so keeping it changes no draw."""

    def __init__(self) -> None:
        self._shared: Hashable = None
        self._fits: dict[Hashable, RegressionFit] = {}

    def for_next_dag(self, shared: Hashable) -> Reuse:
        """`shared` names all that its equations have in common, and a request names the rest."""
        earlier = self._fits if shared == self._shared else {}
        self._shared, self._fits = shared, {}
        now = self._fits

        def reuse(request: Hashable, fit: Callable[[], RegressionFit]) -> RegressionFit:
            now[request] = earlier[request] if request in earlier else fit()
            return now[request]

        return reuse
