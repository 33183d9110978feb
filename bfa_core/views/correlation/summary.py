"""Every parameter's posterior and prior."""

import pandas as pd

from bfa_core.fits.correlation.fit import CorrelationFit
from bfa_core.models.correlation.density import PRIOR_WIDTH
from bfa_core.models.distributions import AboveOne
from bfa_core.views.correlation.sentences import kind_of_correlation, prior_name
from bfa_core.views.correlation.subject import Correlated
from bfa_core.views.numbers import as_table, plain
from bfa_core.views.parts import Parts, Table
from bfa_core.views.tables import summary_table
from bfa_core.views.view import Context, view
from bfa_core.work.names import Names


@view("Summary", Correlated, place=20, tab="Results")
def summary(subject: Correlated, context: Context) -> Parts:
    for lead, fit in subject.fits(context).items():
        table = summary_table(fit.draws, context.interval, parameter_meanings(fit, context.names))
        yield Table(table, f"{lead}The posterior.")
        if context.for_report:
            yield Table(_priors(fit), f"{lead}Every prior, in the columns' own units.")


def _priors(fit: CorrelationFit) -> pd.DataFrame:
    priors = {"(rho + 1) / 2": prior_name(fit.prior)}
    for which, one in () if fit.x.ranks else (("x", fit.x), ("y", fit.y)):
        least, most = plain(one.scale / PRIOR_WIDTH, 4), plain(one.scale * PRIOR_WIDTH, 4)
        priors[f"mu_{which}"] = f"Normal({plain(one.centre, 5)}; SD {most})"
        priors[f"sigma_{which}"] = f"Uniform({least} to {most})"
    if fit.units:
        priors["covariance within units"] = "Jeffreys'"
    if fit.has_tails:
        priors["nu − 1"] = str(AboveOne())
    return as_table(priors.items(), columns=["Parameter", "Prior"])


def parameter_meanings(fit: CorrelationFit, names: Names) -> dict[str, str]:
    x, y = fit.x.name, fit.y.name
    spread = "Scale" if fit.has_tails else "SD"
    return {
        "rho": kind_of_correlation(fit.model).capitalize(),
        "rho_within": "Correlation of the rows of one unit",
        "rho_between": "Correlation of the units' own levels",
        "mu_x": f"Centre of {names.in_numbers(x)}",
        "mu_y": f"Centre of {names.in_numbers(y)}",
        "sigma_x": names.change(x).titled(f"{spread} of {names(x)}"),
        "sigma_y": names.change(y).titled(f"{spread} of {names(y)}"),
        "nu": "Degrees of freedom (low means outliers)",
    }
