"""What all fitted models have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from bfa_core.errors import InputError, require_one_of
from bfa_core.fits.interval import DEFAULT_INTERVAL, Interval
from bfa_core.inference.posterior import Diagnostics
from bfa_core.models.columns import Rows

QUANTILES = (0.025, 0.25, 0.75, 0.975)


@dataclass(frozen=True, eq=False)
class Fit(ABC):
    draws: pd.DataFrame  # equally weighted; under NUTS, chain after chain
    diagnostics: Diagnostics
    rows: Rows
    notices: tuple[str, ...]
    seed: int

    @property
    def n(self) -> int:
        return len(self.rows.used)

    @property
    def engine(self) -> str:
        """The engine that ran: "chains", "exact", "gibbs", "importance", "nuts" or "quadratic"."""
        return self.diagnostics.engine

    def summary(self, prob: float = 0.95, kind: str = "hdi") -> pd.DataFrame:
        """One row per parameter. `kind` is "hdi" (the narrowest interval) or "eti" (equal tails)."""
        return summarise(self.draws, Interval(prob, kind))

    def chains(self) -> dict[str, np.ndarray]:
        """Each estimated parameter as a (chain, draw) array."""
        return {
            str(name): values.to_numpy().reshape(self.diagnostics.chains, -1)
            for name, values in self.draws.items()
            if np.isfinite(values.iloc[0])
        }

    def convergence(self) -> pd.DataFrame:
        """R-hat and effective sizes for each parameter. Only some engines have chains."""
        chains = self.chains()
        stacked = np.array(list(chains.values()))
        checks = {
            "r_hat": array_stats.rhat(stacked),
            "ess_bulk": array_stats.ess(stacked),
            "ess_tail": array_stats.ess(stacked, method="tail", prob=(0.05, 0.95)),
        }
        return pd.DataFrame(checks, index=list(chains))

    def to_arviz(self) -> Any:
        """The draws as the xarray.DataTree that ArviZ works on."""
        return as_data_tree(self.chains())

    @property
    @abstractmethod
    def data(self) -> pd.DataFrame:
        """The rows and columns that were fitted."""

    @abstractmethod
    def script(self, data_file: str | None = None, *, interval: Interval = DEFAULT_INTERVAL) -> str:
        """A stand-alone PyMC script. It holds its data, or reads `self.data` from the CSV `data_file`."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}(n={self.n}, engine={self.engine!r})\n{self.summary()}"


def as_data_tree(chains: Mapping[str, np.ndarray]) -> Any:
    from arviz_base import from_dict

    # A DataTree reads "/" as a path, so a look-alike stands in for it.
    renamed = {name.replace("/", "∕"): draws for name, draws in chains.items()}
    if len(renamed) < len(chains):
        raise InputError(
            "Two parameters would have the same name in ArviZ. Rename a column or level with “/”."
        )
    return from_dict({"posterior": renamed})


def summarise(draws: pd.DataFrame, interval: Interval) -> pd.DataFrame:
    # The normal model's nu is infinite: fixed, not estimated.
    estimated = draws.loc[:, np.isfinite(draws.iloc[0].to_numpy())]
    values = estimated.to_numpy()
    lower, upper = interval.of(values)
    median, *quantiles = np.quantile(values, (0.5, *QUANTILES), axis=0)
    table = {"mean": values.mean(axis=0), "sd": values.std(axis=0, ddof=1), "median": median}
    table |= {"lower": lower, "upper": upper}
    table |= {f"{100 * q:g}%": column for q, column in zip(QUANTILES, quantiles, strict=True)}
    return pd.DataFrame(table, index=estimated.columns)


def check_run_options(engine: str, seed: int) -> None:
    require_one_of("engine", engine, ("auto", "nuts", "quadratic"))
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise InputError(f"seed must be a whole number from 0 up, not {seed!r}.")
