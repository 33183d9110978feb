"""A table's tabs: each cell, and the evidence for an association."""

import numpy as np

from bfa_core.fits.crosstab.fit import FEW_EXPECTED
from bfa_core.views.correlation.bayes_factor import factor_text
from bfa_core.views.crosstab.subject import FIXED, PERCENT_OF, Tabulated, bayes_factor, reading
from bfa_core.views.numbers import as_table, fixed, p_value
from bfa_core.views.parts import Parts, Table, words
from bfa_core.views.view import Context, view


@view("Cells", Tabulated, place=10)
def cells(subject: Tabulated, context: Context) -> Parts:
    fit, of = subject.fit, context.settings[PERCENT_OF]
    found, shares = fit.cells(), 100 * fit.share_draws(of).reshape(len(fit.draws), -1)
    ends = context.interval.of(shares).T
    direction = np.where(found["residual"] > 0, "▲ more than expected", "▼ fewer than expected")
    columns = {
        **{
            f"{context.names(name)} ": list(found.index.get_level_values(place))
            for place, name in enumerate(fit.names)
        },
        "Count": [fixed(one, 0) for one in found["count"]],
        "Expected": [fixed(one, 1) for one in found["expected"]],
        f"% of {PERCENT_OF.captions[of].lower()}": [
            fixed(one, 1) for one in fit.percentages(of).to_numpy().flat
        ],
        str(context.interval): [f"{fixed(low, 1)} to {fixed(high, 1)}" for low, high in ends],
        "Residual": [fixed(one, 2) for one in found["residual"]],
        "Stands out": np.where(found["stands_out"], direction, "").tolist(),
    }
    yield Table(as_table(columns), "Each cell, against what no association would give.")
    yield words(
        "note",
        "Expected is the count that no association would give, and the residual is the gap in standard "
        "errors. Marks allow for the number of cells: with no association, about 1 table in 20 has any.",
    )


@view("Bayes factor", Tabulated, place=20, tab="Evidence")
def evidence(subject: Tabulated, context: Context) -> Parts:
    fit, test = subject.fit, subject.fit.classical()
    yield context.switch(FIXED)
    factors = {caption: bayes_factor(fit, totals) for totals, caption in FIXED.captions.items()}
    rows = [
        [caption, factor_text(one), factor_text(one, inverse=True), fixed(one.log, 3), reading(one)]
        for caption, one in factors.items()
    ]
    yield Table(as_table(rows, [FIXED.label, "BF₁₀", "BF₀₁", "ln BF₁₀", "Reading"]), "Bayes factors.")
    classical = (
        f"Pearson's chi-squared test gives χ²({test.df}) = {fixed(test.statistic, 2)}, {p_value(test.p)}"
    )
    if fit.clusters:
        classical += (
            f", once corrected for repeated rows per {context.names(fit.tally.unit)}. They make the variance "
            f"{fit.tally.dependence.inflation:.2f} times that of independent rows. The Bayes factors allow "
            "for that too, and are approximate"
        )
    elif test.exact_p is not None:
        other = "Fisher's exact test" if test.df == 1 else "shuffling the table"
        classical += (
            f". Some cells expect fewer than {FEW_EXPECTED} cases, so the answer quotes {other} instead: "
            f"{p_value(test.exact_p)}"
        )
    yield words("plain", f"{classical}.")
    yield words(
        "note",
        "BF₁₀ says how much better an association predicted these counts than none did. Its priors are "
        "uniform, so in a large table it asks for more than a p-value does. There is no Yates correction.",
    )
