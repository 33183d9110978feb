"""A table's stand-alone script: the statistics as the dashboard runs them, and the counts."""

from inspect import getsource

from bfa_core.fits.crosstab import association
from bfa_core.fits.crosstab.tally import Tally
from bfa_core.fits.interval import Interval
from bfa_core.fits.script.writer import reporting_code
from bfa_core.inference.posterior import DRAWS


def crosstab_script(tally: Tally, seed: int, interval: Interval) -> str:
    rows, columns = tally.levels
    statistics = (
        getsource(association).split("\n", 2)[2].replace("import numpy", "import arviz as az\nimport numpy")
    )
    tables = "".join(f"    {table.astype(int).tolist()},\n" for table in tally.tables)
    grouped = (
        "" if tally.unit is None else f"# One table for each unit, or group of units, of {tally.unit!r}\n"
    )
    dependence = "independent_rows(table)" if tally.unit is None else "dependence_of(tables)"
    odds = 'report("The odds ratio", np.log(shares).reshape(-1, 4) @ [1, -1, -1, 1], np.exp)'
    return f'''"""One category against another. Needs: pip install arviz scipy"""

{statistics}

{reporting_code(interval)}


# Rows: {rows.name!r}, {list(rows)!r}
# Columns: {columns.name!r}, {list(columns)!r}
{grouped}tables = np.array([
{tables}], dtype=float)

if __name__ == "__main__":
    table, rng = tables.sum(axis=0), np.random.default_rng({seed})
    dependence = {dependence}
    shares = share_draws(tables, dependence, {DRAWS}, rng)
    show(f"Row percentages:\\n{{np.round(100 * table / table.sum(axis=1, keepdims=True), 1)}}")
    report("Cramer's V", cramers_v_draws(table, shares, dependence, rng))
    {odds if tally.table.shape == (2, 2) else "# An odds ratio needs a 2 x 2 table."}
    show(f"Chi-squared: {{chi_squared(table):.8g}}, p = {{p_value(table, dependence):.4g}}")
    for fixed in ("total", "rows", "columns"):
        log_factor = log_bayes_factor(effective_table(table, dependence), fixed)
        show(f"ln BF10 with the {{fixed}} fixed: {{log_factor:.8g}}")
'''
