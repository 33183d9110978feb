"""How the posterior was computed, and whether that worked."""

from bfa_core.plots.posterior import trace_figure
from bfa_core.views.parts import Figure, Parts, Table, words
from bfa_core.views.tables import convergence_table, engine_sentence
from bfa_core.views.view import Analysis, Context, view

TRACES_SHOWN = 8
_READING = "R-hat compares the chains: near 1, they agree. Healthy traces overlap like one band of noise."


@view("Diagnostics", Analysis, place=90, tab="Checks")
def diagnostics(subject: Analysis, context: Context) -> Parts:
    for lead, fit in subject.fits(context).items():
        yield words(
            "plain", f"{lead}{engine_sentence(fit.diagnostics, len(fit.draws))} The seed was {fit.seed}."
        )
        if fit.engine != "nuts" or fit.diagnostics.imputations:
            continue
        chains, named = fit.chains(), context.names.parameter
        first = f" The first {TRACES_SHOWN} parameters are drawn." if len(chains) > TRACES_SHOWN else ""
        yield Table(convergence_table(fit, named), "Convergence of each parameter.")
        yield words("note", _READING + first)
        yield Figure(
            f"{lead}traces", trace_figure({named(name): chains[name] for name in list(chains)[:TRACES_SHOWN]})
        )
