"""How strong a confounder that nobody measured would have to be."""

import numpy as np

from bfa_core.fits.causal.fit import Question
from bfa_core.fits.causal.hidden import HiddenConfounder
from bfa_core.fits.interval import Interval
from bfa_core.plots import theme
from bfa_core.plots.theme import Plot
from bfa_core.views.causal.population import percent
from bfa_core.views.causal.subject import WhatIf
from bfa_core.views.numbers import Estimate, plain
from bfa_core.views.parts import Columns, Figure, Parts, words
from bfa_core.views.regression.quantities import change_title
from bfa_core.views.view import Context
from bfa_core.work.names import Names
from bfa_core.work.setting import declare_number

TIMES = declare_number("counterfactuals.hidden.times", (0, 5), default=1.0, step=0.1)
SHARE = declare_number(
    "counterfactuals.hidden.percent", (0, 80), default=10.0, step=1.0, label="It explains this % of both"
)
MOST_TIMES = 100


def hidden_parts(subject: WhatIf, context: Context) -> Parts:
    fit, q, interval = subject.whole, subject.question, context.interval
    names = context.names
    x, y = names(q.x), names(q.y)
    yield words("heading", "What if a confounder was not measured?")
    if fit.route(q.x, q.y, q.hold).front_door:
        yield words(
            "plain", f"The front door allows for any hidden cause of {x} and {y}, but not of a mediator."
        )
        return
    hidden = fit.hidden_confounder(q.x, q.a, q.b, q.y, q.hold, among=q.among)
    name = hidden.strongest
    # Multiples of a confounder that does next to nothing would leave the slider nothing to show.
    like = name if name and hidden.times_to_remove(name, 25) is not None else None
    slider = (
        context.slider(TIMES, label=f"Times as strong as {names(like)}") if like else context.slider(SHARE)
    )

    def shares(strength: float) -> tuple[float, float]:
        return hidden.like(like, strength) if like else (strength / 100, strength / 100)

    of_cause, of_outcome = shares(slider.value)
    left = Estimate.of(hidden.adjusted(of_cause, of_outcome), interval).with_interval(
        interval, unit=names.change(subject.watched.outcome)
    )
    outcome = (
        f"One that explained {percent(of_cause)} of {x} and {percent(of_outcome)} of {y}, and worked "
        f"wholly in the effect's favour, would leave {left}."
    )
    method = (
        "These are Cinelli and Hazlett's bounds. Shares are of the variance that the measured confounders "
        "leave. They are exact for a linear model, and a guide for others."
    )
    strengths = np.linspace(*slider.choice.setting.limits, 41)
    figure = _figure(
        {one: hidden.bias(*shares(one)) for one in (*strengths, slider.value)},
        slider.value,
        hidden,
        interval,
        (
            f"Times as strong as {names(like)}" if like else "% of both explained",
            change_title(subject.watched, names),
        ),
    )
    yield words("answer", hidden_sentence(hidden, q, interval, names))
    yield Columns(
        [
            [Figure("the effect under a hidden confounder", figure)],
            [slider, words("plain", outcome), words("note", method)],
        ]
    )


def hidden_sentence(hidden: HiddenConfounder, q: Question, interval: Interval, names: Names) -> str:
    doubt = "" if Estimate.of(hidden.effect, interval).excludes_zero else "The interval includes 0 already. "
    needed = (
        f"{doubt}To bring the estimate to 0, a hidden confounder would have to explain "
        f"{percent(hidden.share_to_remove)} of what is left of both {names(q.x)} and {names(q.y)}"
    )
    if (name := hidden.strongest) is None:
        return f"{needed}. The DAG has no measured confounder to compare that with."
    times = hidden.times_to_remove(name, MOST_TIMES)
    multiple = f"over {MOST_TIMES}" if times is None else plain(times, 2)
    return f"{needed}, or be {multiple} times as strong as {names(name)}, the strongest measured one."


def _figure(
    biases: dict[float, float],
    chosen: float,
    hidden: HiddenConfounder,
    interval: Interval,
    titles: tuple[str, str],
) -> Plot:
    effect, strengths = Estimate.of(hidden.effect, interval), np.array(sorted(biases))
    towards = np.sign(effect.median)
    shifts = -towards * np.array([biases[one] for one in strengths])
    # Far past 0 the curve soars, and would flatten the part that matters.
    drawn = (np.abs(shifts) <= 2 * max(abs(effect.lower), abs(effect.upper))) | (strengths <= chosen)
    drawn[: drawn.sum() + 1] = True
    x, shifts = strengths[drawn], shifts[drawn]
    ends = np.r_[effect.lower + shifts, (effect.upper + shifts)[::-1]]
    at = np.array([[chosen], [effect.median - towards * biases[chosen]]])
    traces = [
        theme.area(np.r_[x, x[::-1]], ends, theme.POSTERIOR, 0.3, f"What is left, {interval}"),
        theme.line(x, effect.median + shifts, theme.POSTERIOR),
        theme.points(at[0], at[1], ["Chosen"], theme.HIGHLIGHT),
    ]
    return theme.figure(
        traces,
        height=270,
        xaxis=theme.axis(titles[0]),
        yaxis=theme.axis(titles[1]),
        shapes=[theme.zero_line("y")],
    )
