"""One posterior from the same model's fits to several completed tables."""

from collections.abc import Sequence

import numpy as np

from bfa_core.arrays import Integers
from bfa_core.inference.choose import sample_regression
from bfa_core.inference.posterior import DRAWS, Diagnostics, Progress, Sample, part_of
from bfa_core.models.imputation.refill import on_table
from bfa_core.models.imputed_rows import ImputedRows
from bfa_core.models.model import RegressionModel


def is_pooled(model: RegressionModel) -> bool:
    rows = model.rows
    return isinstance(rows, ImputedRows) and any(one.name in rows.filled for one in model.columns)


def sample_pooled(
    model: RegressionModel, engine: str, seed: int, progress: Progress
) -> tuple[Sample, Diagnostics]:
    """With nothing imputed, that is a single fit."""
    rows = model.rows
    if not (isinstance(rows, ImputedRows) and is_pooled(model)):
        return sample_regression(model, engine, seed, progress)
    samples, with_units, checks, share = [], [], [], DRAWS // rows.tables
    for table, own_seed in enumerate(np.random.default_rng(seed).integers(2**31, size=rows.tables).tolist()):
        (report := part_of(progress, table, rows.tables))(0, "Fitting each completed table")
        sample, check = sample_regression(on_table(model, rows, table), engine, own_seed, report, share)
        samples.append(sample.spaced(share))
        if units := sample.with_units:
            with_units.append(units.spaced(-(-len(units) // rows.tables)))
        checks.append(check)
    pooled = _shuffled(samples)
    diagnostics = Diagnostics(
        checks[0].engine,
        effective_size=sum(min(one.effective_size, share) for one in checks),
        imputations=rows.tables,
    )
    return Sample(
        pooled.coefficients, pooled.parameters, _shuffled(with_units) if with_units else None
    ), diagnostics


def _shuffled(samples: Sequence[Sample]) -> Sample:
    """Any run of draws then mixes the tables. A DAG's equations agree on each draw's table."""
    parameters = {
        name: np.vstack([one.parameters[name] for one in samples]) for name in samples[0].parameters
    }
    joined = Sample(np.vstack([one.coefficients for one in samples]), parameters)
    return joined[_order(len(joined))]


def tables_of(draws: int, tables: int) -> Integers:
    """For each table, the places of its draws among so many pooled ones."""
    return (_order(draws).argsort() if tables > 1 else np.arange(draws)).reshape(tables, -1)


def _order(draws: int) -> Integers:
    return np.random.default_rng(0).permutation(draws)
