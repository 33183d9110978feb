"""The statistics of a two-way table. The script quotes this file, so it needs only NumPy and SciPy."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import gammaln

PRIOR_CASES = 2.0  # spread evenly over the cells, which is Jeffreys's prior for a 2 x 2 table
SMALLEST_INFLATION = 0.05


class Dependence(NamedTuple):
    """What repeated rows do to Pearson's statistic, after Rao and Scott."""

    inflation: float  # how many times larger it is, under no association, than with independent rows
    df: float  # the degrees of freedom that it then has
    unit_df: float  # those with which the inflation is known
    by_cell: np.ndarray


def independent_rows(table: np.ndarray) -> Dependence:
    return Dependence(1.0, (table.shape[0] - 1) * (table.shape[1] - 1), np.inf, np.ones(table.shape))


def dependence_of(tables: np.ndarray) -> Dependence:
    """From one table for each unit. The variance between units is set against that between single rows."""
    table, units = tables.sum(axis=0), len(tables)
    shares, sizes = table / table.sum(), tables.sum(axis=(1, 2))
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    by_row, by_column = np.eye(len(rows)) - rows[:, None], np.eye(len(columns)) - columns[:, None]
    centre, scale = by_row @ shares @ by_column.T, np.outer(rows, columns)
    scores = (by_row @ tables @ by_column.T - sizes[:, None, None] * centre) / np.sqrt(scale)
    single = table.sum() * (by_row**2 @ shares @ by_column.T**2 - centre**2) / scale
    # A category that is fixed within units uses up one unit for each of its levels.
    fixed = [size for axis, size in ((2, len(rows)), (1, len(columns))) if _is_fixed(tables.sum(axis=axis))]
    unit_df = max(units - max(fixed, default=1), 1)
    between = (scores**2).sum(axis=0) * units / unit_df
    if min(single.sum(), between.sum()) < 1e-9:  # a perfect pattern shows no variance of either kind
        inflation = float(sizes @ sizes / sizes.sum())
        return Dependence(inflation, independent_rows(table).df, unit_df, np.full(table.shape, inflation))
    products = (flat := scores.reshape(units, -1)) @ flat.T
    df = np.trace(products) ** 2 / (products**2).sum()
    by_cell = np.maximum(between / np.maximum(single, 1e-9), SMALLEST_INFLATION)
    return Dependence(max(between.sum() / single.sum(), SMALLEST_INFLATION), df, unit_df, by_cell)


def _is_fixed(counts: np.ndarray) -> bool:
    return bool(((counts > 0).sum(axis=1) == 1).all())


def departures(shares: np.ndarray) -> np.ndarray:
    """Of each cell from no association. Their squares add up to chi-squared over n."""
    expected = shares.sum(axis=-1, keepdims=True) * shares.sum(axis=-2, keepdims=True)
    return (shares - expected) / np.sqrt(expected + 1e-300)


def chi_squared(table: np.ndarray) -> float:
    return float(table.sum() * (departures(table / table.sum()) ** 2).sum())


def f_ratio(table: np.ndarray, dependence: Dependence) -> float:
    """Chi-squared over what chance alone would make it."""
    return chi_squared(table) / independent_rows(table).df / dependence.inflation


def p_value(table: np.ndarray, dependence: Dependence) -> float:
    ratio, df = f_ratio(table, dependence), dependence.df
    if np.isinf(dependence.unit_df):
        return float(stats.chi2.sf(ratio * df, df))
    return float(stats.f.sf(ratio, df, df * dependence.unit_df))


def share_draws(
    tables: np.ndarray, dependence: Dependence, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Each cell's share of the population: Dirichlet over the cells or, with units, over those."""
    table = tables.sum(axis=0)
    prior = np.full(table.shape, PRIOR_CASES / table.size)
    if len(tables) == 1:
        weights = rng.gamma(table + prior, size=(draws, *table.shape))
    else:
        weights = np.tensordot(rng.exponential(size=(draws, len(tables))), tables, 1)
        weights += max(dependence.inflation, 1) * rng.gamma(prior, size=weights.shape)
        # Few units leave the variance itself uncertain, as in a t test.
        stretch = np.sqrt((len(tables) + 1) / rng.chisquare(dependence.unit_df, (draws, 1, 1)))
        centre, logs = np.log(weights.mean(axis=0)), np.log(weights + 1e-300)
        logs = centre + stretch * (logs - centre)
        weights = np.exp(logs - logs.max(axis=(1, 2), keepdims=True))
    weights += 1e-100
    return weights / weights.sum(axis=(1, 2), keepdims=True)


def cramers_v_draws(
    table: np.ndarray, shares: np.ndarray, dependence: Dependence, rng: np.random.Generator
) -> np.ndarray:
    """Chance alone makes V positive, so its share is taken out. Where that leaves nothing, V is exactly 0.

    The root of a noncentral chi-squared is nearly normal, and its mean gets a flat prior.
    """
    df, count = dependence.df, len(shares)
    cases = table.sum() / dependence.inflation * df / independent_rows(table).df
    # A table that is more even than chance would make it does not prove that V is 0.
    statistic = df * max(f_ratio(table, dependence), 1)

    def variance(signal: np.ndarray | float) -> np.ndarray | float:
        return (2 * signal + df) / (2 * signal + 2 * df)

    # That variance holds for weak association. For strong, the cells' own draws give it, though with few
    # cases for each cell they understate it by about this much.
    sparse = np.sqrt(1 + 2 * table.size / table.sum())
    low, high = np.quantile(np.sqrt(cases * (departures(shares) ** 2).sum(axis=(1, 2))), [0.1587, 0.8413])
    width = 1 + (1 - df / statistic) * (sparse * (high - low) / 2 / np.sqrt(variance(statistic)) - 1)
    noise = width * rng.standard_t(min(df * dependence.unit_df, 1e6), count)
    signal = np.full(count, statistic - df)
    for _ in range(10):
        root = np.maximum(np.sqrt(statistic) + np.sqrt(variance(signal)) * noise, 0)
        signal = (signal + np.maximum(root**2 - df + variance(signal), 0)) / 2
    signal[root**2 <= df - variance(signal)] = 0
    return np.minimum(np.sqrt(signal / cases / (min(table.shape) - 1)), 1)


def effective_table(table: np.ndarray, dependence: Dependence) -> np.ndarray:
    """As many independent cases as would give the same evidence."""
    if np.isinf(dependence.unit_df):
        return table
    equivalent = stats.chi2.isf(p_value(table, dependence), independent_rows(table).df)
    return table / max(dependence.inflation, chi_squared(table) / max(equivalent, 1))


def log_bayes_factor(table: np.ndarray, fixed: str) -> float:
    """Gunel and Dickey's, for association against none, with uniform priors.

    `fixed` is what the study's design set beforehand: the "total", or the totals of the "rows" or "columns".
    """
    if fixed == "columns":
        return log_bayes_factor(table.T, "rows")
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    if fixed == "rows":
        return sum(map(_log_evidence, table)) - _log_evidence(columns)
    return _log_evidence(table.ravel()) - _log_evidence(rows) - _log_evidence(columns)


def _log_evidence(counts: np.ndarray) -> float:
    return float(gammaln(counts + 1).sum() - gammaln(counts.sum() + len(counts)) + gammaln(len(counts)))
