"""An effect from instruments: variables that move the cause, and reach the outcome in no other way."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bfa_core.arrays import Floats, Integers
from bfa_core.causal import Dag
from bfa_core.causal.identification import Instrument
from bfa_core.errors import InputError
from bfa_core.fits.causal import instrument_posterior
from bfa_core.fits.causal.covariates import basis, can_afford_bends, matrix
from bfa_core.fits.fit import Fit
from bfa_core.fits.interval import DEFAULT_INTERVAL, Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.script.writer import function_script
from bfa_core.inference.posterior import Diagnostics
from bfa_core.models.columns import Rows
from bfa_core.models.imputed_rows import ImputedRows
from bfa_core.models.variables import Category, Column, Numeric, Setting, Variables
from bfa_core.wording import listed, quoted

WEAK_BELOW = 10  # the F statistic
MAX_INSTRUMENTS = 10


@dataclass(frozen=True, eq=False, repr=False)
class InstrumentFit(Fit):
    """`draws` has one column, the slope in own units."""

    cause: Column
    baseline: RegressionFit  # of the outcome on nothing. It knows the outcome's scale, units and time
    instruments: Sequence[Instrument]
    strength: float
    _inputs: dict[str, np.ndarray]
    _largest: float

    @property
    def is_weak(self) -> bool:
        return self.strength < WEAK_BELOW

    def change(self, a: Setting, b: Setting) -> float:
        return float(self.cause.set_to(b).item() - self.cause.set_to(a).item())

    def effect(self, a: Setting, b: Setting) -> Floats:
        return self.draws.iloc[:, 0].to_numpy() * self.change(a, b)

    @property
    def data(self) -> pd.DataFrame:
        """The numbers that the posterior was worked out from."""
        columns = {
            f"{name}_{place}": values
            for name, block in self._inputs.items()
            for place, values in enumerate(np.atleast_2d(block.T))
        }
        return pd.DataFrame(columns, index=self.rows.used)

    def script(
        self,
        data_file: str | None = None,
        *,
        interval: Interval = DEFAULT_INTERVAL,
        ends: tuple[Setting, Setting] | None = None,
    ) -> str:
        x, y = self.cause.name, self.baseline.outcome.name
        label = (
            f"The total effect on {y} of setting {x} to {ends[1]} instead of {ends[0]}" if ends else "Slope"
        )
        names = listed(one.name for one in self.instruments)
        arguments = f"{', '.join(self._inputs)}, float({str(self._largest)!r}), {self.seed}"
        return function_script(
            f"x is {x}, y is {y}, and the instruments are {names}",
            self._inputs,
            inspect.getsource(instrument_posterior.slope_posterior),
            {label: f"{self.change(*ends) if ends else 1.0!r} * slope_posterior({arguments})[0]"},
            data_file=data_file,
            interval=interval,
        )


def usable_instruments(dag: Dag, x: str, y: str) -> list[Instrument]:
    """Those that need the same variables given, which makes them valid together. The data play no part."""
    found = dag.instruments(x, y)
    return [one for one in found if one.given == found[0].given][:MAX_INSTRUMENTS]


def fit_instruments(
    variables: Variables, x: str, baseline: RegressionFit, instruments: Sequence[Instrument], seed: int
) -> InstrumentFit:
    cause, rows = variables.columns[x], variables.rows.whole_among(np.arange(baseline.n))
    if isinstance(cause, Category) and len(cause.levels) > 2:
        raise InputError(
            f"The instrument {quoted(instruments[0].name)} could identify this effect, but only for a cause "
            f"that is a number or has two levels. Merge or filter the levels of {quoted(x)} on the Data page."
        )
    given = [variables.columns[name] for name in instruments[0].given]
    amounts = cause.observed(rows)[0].astype(float)
    inputs: dict[str, np.ndarray] = {
        "x": amounts,
        "y": baseline.outcome.values[rows],
        "instruments": np.hstack([basis(variables.columns[one.name], rows, False) for one in instruments]),
        "given": matrix(given, rows, can_afford_bends(given, len(rows))),
        "groups": pd.factorize(_independent_groups(variables, baseline)[rows])[0],
    }
    is_switch = not isinstance(cause, Numeric) or cause.two_valued
    largest = float(1 / np.ptp(amounts)) if is_switch and baseline.family.is_probability else np.inf
    try:
        slopes, strength = instrument_posterior.slope_posterior(*inputs.values(), largest=largest, seed=seed)  # type: ignore[misc, arg-type]
    except ValueError:
        raise InputError(
            f"The instrument {quoted(instruments[0].name)} could identify this effect, but the data have too "
            "few independent rows, or it does not vary apart from the other variables."
        ) from None
    draws, checks = pd.DataFrame({f"slope[{x}]": slopes}), Diagnostics("direct", len(slopes))
    return InstrumentFit(
        draws,
        checks,
        _complete(variables.rows),
        (),
        seed,
        cause,
        baseline,
        instruments,
        strength,
        inputs,
        largest,
    )


def _complete(rows: Rows) -> Rows:
    """Imputed values know nothing of the hidden confounder, so the instruments do without them."""
    if not isinstance(rows, ImputedRows):
        return rows
    gaps = {**rows.missing, **{name: len(one.places) for name, one in rows.filled.items()}}
    return Rows(rows.used[rows.is_whole], rows.total, gaps, origin=rows.origin)


def _independent_groups(variables: Variables, baseline: RegressionFit) -> Integers:
    """The largest units, or stretches of time, or else single rows."""
    if baseline.groupings:
        return min(baseline.groupings, key=lambda unit: len(unit.levels)).codes
    if baseline.time and variables.time:
        stretches = max(8, round(baseline.n**0.5 / 2))
        return variables.time.values.argsort().argsort() * stretches // baseline.n
    return np.arange(baseline.n)
