"""The correlation, as the row of a paper's table."""

from bfa_core.views.correlation.sentences import kind_of_correlation, prior_name, size_text
from bfa_core.views.correlation.subject import Correlated
from bfa_core.views.numbers import Estimate, as_table, probability
from bfa_core.views.parts import Parts, Table
from bfa_core.views.tables import DIRECTION_NOTE, interval_note
from bfa_core.views.view import Context, view

_WHERE = {"rho": "", "rho_within": ", within units", "rho_between": ", between units"}


def model_note(subject: Correlated, context: Context) -> str:
    fit, names = subject.fit, context.names
    order = f", allowing for the order of {names(fit.time)}" if fit.time else ""
    return (
        f"Bayesian {kind_of_correlation(fit.model)} of {names.listed([fit.x.name, fit.y.name])} "
        f"({fit.model} model{order}), with a {prior_name(fit.prior)} prior stretched over −1 to 1. "
        f"{interval_note(context.interval)}"
    )


# Several groups have a table of their own.
@view(
    "Results table",
    Correlated,
    place=15,
    tab="Results",
    has_results=True,
    applies=lambda one, _: len(one.levels) < 2,
)
def results_table(subject: Correlated, context: Context) -> Parts:
    fit, interval, names = subject.fit, context.interval, context.names
    pair, rows = names.listed([fit.x.name, fit.y.name]), []
    for name, where in _WHERE.items():
        if name in fit.draws and fit.draws[name].notna().all():
            rho = Estimate.of(fit.draws[name], interval, min_decimals=2)
            rows.append([pair + where, rho.value, rho.span, probability(rho.direction)])
    table = as_table(rows, ["Variables", "Correlation ρ", str(interval), "P(direction)"])
    size = f"{names(subject.lead)}{size_text(fit.n, fit.basis, names)}."
    yield Table(
        table, f"Correlation of {pair}.", note=f"{size} {model_note(subject, context)} {DIRECTION_NOTE}"
    )
