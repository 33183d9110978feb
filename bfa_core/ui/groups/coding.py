"""Why each level gets its own alpha: index against indicator coding (Statistical Rethinking, 5.3.1)."""

from math import hypot

import streamlit as st

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.priors import own_units
from bfa_core.plots.categorical import coding_figure
from bfa_core.report.numbers import plain
from bfa_core.ui import text
from bfa_core.ui.components.chart import chart
from bfa_core.ui.components.live_slider import live_slider
from bfa_core.work import declared


def show_coding(fit: RegressionFit, name: str) -> None:
    model = fit.spec
    term = next(term for term in model.design.terms if fit.category(name) in term.categories)
    position = model.design.spans[term].start
    factor = own_units(model.design, term, model.outcome)[1]
    sd = factor * model.prior_sds[position]
    mean = float(model.outcome.to_own(model.design.matrix(model.design.at({})) @ model.prior_means)[0])
    first, second = fit.category(name).shown[:2]

    with st.container(width=480):
        share = live_slider(declared.SHARE)
    wider = hypot(sd, share * sd)
    text.answer(
        f"An indicator gives {name} = {first} one parameter, with prior SD {plain(sd)}, and {name} = "
        f"{second} that "
        f"plus a difference, with prior SD {plain(share * sd)}. So the second mean is less certain "
        "before any data: "
        f"SD {plain(wider)} against {plain(sd)}. An index, as used here, gives each level the same prior.",
        key="coding",
    )
    for place, (title, other) in zip(
        st.columns(2), {"Indicator coding": wider, "Index coding": sd}.items(), strict=True
    ):
        with place:
            st.markdown(f"**{title}**")
            sds = {f"{first}: SD {plain(sd)}": sd, f"{second}: SD {plain(other)}": other}
            chart(coding_figure(model.outcome.name, mean, sds, 1.5 * sd), title.lower())
