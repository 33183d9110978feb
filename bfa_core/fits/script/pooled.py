"""The script for imputed values: the same model, fitted to each completed table in turn."""

from collections.abc import Sequence
from textwrap import indent

from bfa_core.fits.script.answers import TAB
from bfa_core.models.imputed_rows import ImputedRows
from bfa_core.models.terms.varying import UnitMean
from bfa_core.models.variables import Category, Column, Ids

DRAWS_EACH = 400


def pooled_code(
    rows: ImputedRows, columns: Sequence[Column], ids: Ids, model: str, seed: int, data_file: str | None
) -> str:
    """Defines `pooled()`. The code in `model` must define `model`, `labels` and `answers`."""
    tables, lines = [], []
    for number, name in enumerate(name for name in rows.filled if name in ids):
        filled, own, first = rows.filled[name], ids[name], len(columns) + number * rows.tables
        if data_file:
            kind = "float" if filled.values.dtype.kind == "f" else "int"
            tables.append(
                f"{own}_tables = data.iloc[:, {first}:{first + rows.tables}].to_numpy().astype({kind}).T"
            )
        else:
            tables.append(f"{own}_tables = np.tile({own}, ({rows.tables}, 1))")
            tables.append(f"{own}_tables[:, {filled.places.tolist()}] = {filled.values.tolist()}")
        lines.append(f"{own} = {own}_tables[table]")
    for mean in columns:
        if isinstance(mean, UnitMean) and (source := mean.of.column).name in rows.filled:
            unit, values = ids[mean.unit.name], ids[source.name]
            values += f" == {mean.of.level}" if isinstance(source, Category) else ""
            lines.append(f"{ids[mean.name]} = (np.bincount({unit}, {values}) / np.bincount({unit}))[{unit}]")
    return f'''# The dashboard's {rows.tables} imputations of each column that has gaps.
{"\n".join(tables)}


def fit_table(table):
    """Draws of each parameter and answer, from one completed table."""
{indent("\n".join(lines), TAB)}

{indent(model, TAB)}

    trace = pm.sample({DRAWS_EACH}, chains=1, target_accept=0.9, random_seed={seed} + table, model=model)
    posterior = {{name: one.to_numpy()[0] for name, one in trace.posterior.data_vars.items()}}
    draws = [{{"seed": i}} | {{name: one[i] for name, one in posterior.items()}} for i in range({DRAWS_EACH})]
    found = {{}}
    for name, label in labels.items():
        block, position = name[:-1].split("[")
        found[label, np.asarray] = posterior[block][:, int(position)]
    return found | {{(label, told): [answer(draw) for draw in draws] for label, answer, told in answers}}


def pooled():
    """This runs PyMC {rows.tables} times, which takes some minutes."""
    fits = [fit_table(table) for table in range({rows.tables})]
    return {{key: np.concatenate([one[key] for one in fits]) for key in fits[0]}}'''
