"""The model in notation and its priors, and how much the result depends on them."""

from collections.abc import Callable, Mapping

import pandas as pd

from bfa_core.arrays import Floats
from bfa_core.errors import InputError
from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.fits.regression.regress import with_prior_width
from bfa_core.views.numbers import Estimate
from bfa_core.views.parts import Columns, Figure, Part, Parts, Slot, Table, words
from bfa_core.views.regression.description import likelihood_sentence, priors_table
from bfa_core.views.regression.figures import prior_figure
from bfa_core.views.regression.notation import notation
from bfa_core.views.regression.sentences import method_sentence
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.tables import PRIOR_WIDTHS
from bfa_core.views.view import Context, view

MAX_ROWS_FOR_SENSITIVITY = 30
_PRIOR_LINES = (
    "Each line is a fit that the prior finds plausible before the data. A weak prior's lines run far beyond "
    "the data's range, and so leave the answer to the data."
)


@view("Model and priors", Regressed, place=70, tab="Model")
def model(subject: Regressed, context: Context) -> Parts:
    editor = Slot("prior editor", (subject.request.equation(context.data), subject.fit))
    yield from model_and_priors(subject.fit, context, editor)
    if not context.for_report and (name := subject.prior_predictor(context)):
        yield Figure("what the prior expects", prior_figure(subject.fit, name, context.names))
        yield words("hint", _PRIOR_LINES)
    if context.for_report:
        yield sensitivity_table(
            lambda width: subject.results(with_prior_width(subject.fit, width), context.names),
            context.interval,
            subject.results_note,
        )


def model_and_priors(fit: RegressionFit, context: Context, beside: Part) -> Parts:
    names = context.names
    if context.for_report:
        yield words("plain", f"{likelihood_sentence(fit, names)} {names(fit.rows)}")
        yield Table(priors_table(fit, names), "Every prior.")
    else:
        yield Columns([[notation(fit, names), words("note", method_sentence(fit, names))], [beside]], (3, 2))


def sensitivity_table(
    results: Callable[[float], Mapping[str, Floats]], interval: Interval, note: str
) -> Part:
    """`results` gives the quantities of interest with every coefficient's prior SD multiplied by a factor."""
    columns = {}
    for name, width in PRIOR_WIDTHS.items():
        try:
            found = list(results(width).items())[:MAX_ROWS_FOR_SENSITIVITY]
        except InputError as error:
            return words("plain", f"The model could not be refitted under a {name.lower()} prior. {error}")
        columns[name] = {quantity: Estimate.of(draws, interval).with_span for quantity, draws in found}
    caption = f"The result with every coefficient's prior SD doubled, and halved: median ({interval}). {note}"
    return Table(pd.DataFrame(columns).reset_index(names="Quantity"), caption)
