"""Why each level gets its own alpha: index against indicator coding (Statistical Rethinking, 5.3.1)."""

from math import hypot

import numpy as np

from bfa_core.plots.posterior import DENSITY_AXIS
from bfa_core.plots.theme import (
    PRIOR,
    Plot,
    axis,
    figure,
    line,
)
from bfa_core.views.groups.subject import Groups
from bfa_core.views.numbers import plain
from bfa_core.views.parts import Columns, Figure, Parts, words
from bfa_core.views.regression.quantities import quantity
from bfa_core.views.view import Context, never, view
from bfa_core.work.setting import declare_number

SHARE = declare_number(
    "categorical.share",
    (0, 2),
    default=0.5,
    step=0.05,
    label="Prior SD of the difference, as a share of a level's",
)


@view(
    "Index or indicator",
    Groups,
    place=72,
    tab="Model",
    applies=lambda one, _: "coding" in one.fit.family.tabs,
    in_report=never,
)
def coding(subject: Groups, context: Context) -> Parts:
    fit, name = subject.fit, subject.name
    term = next(term for term in fit.terms if fit.category(name) in term.categories)
    sd = next(iter(fit.term_priors(term, in_own_units=True).values())).sd
    mean = next(iter(fit.term_priors(fit.terms[0], in_own_units=True).values())).mean
    first, second = fit.category(name).shown[:2]

    share = context.slider(SHARE)
    yield Columns([[share], []])
    wider = hypot(sd, share.value * sd)
    yield words(
        "answer",
        f"An indicator gives {context.names(name)} = {first} one parameter, with prior SD {plain(sd)}, and "
        f"{context.names(name)} = {second} that plus a difference, with prior SD {plain(share.value * sd)}. "
        f"So the second {fit.family.quantity} is less certain before any data: SD {plain(wider)} against "
        f"{plain(sd)}. An index, as used here, gives each level the same prior.",
    )

    def side(title: str, other: float) -> Parts:
        sds = {f"{first}: SD {plain(sd)}": sd, f"{second}: SD {plain(other)}": other}
        yield words("heading", title)
        yield Figure(title.lower(), coding_figure(quantity(fit, context.names), mean, sds, 1.5 * sd))

    yield Columns([side("Indicator coding", wider), side("Index coding", sd)])


def coding_figure(outcome: str, mean: float, sds: dict[str, float], reach: float) -> Plot:
    """The prior for each named group's mean, all normal around `mean`."""
    z = np.linspace(-3.5, 3.5, 141) * reach
    traces = [
        line(mean + z, np.exp(-((z / sd) ** 2) / 2) / sd, PRIOR, name, *style)
        for (name, sd), style in zip(sds.items(), [(2, "solid"), (5, "dot")], strict=True)
    ]
    return figure(traces, height=260, xaxis=axis(f"Prior for {outcome}"), yaxis=DENSITY_AXIS)
