"""What adjusting does in three simulated worlds."""

from bfa_core.fits.causal.teaching import WORLDS, Experiment, experiment
from bfa_core.fits.interval import Interval
from bfa_core.plots.dag import dag_dot
from bfa_core.plots.posterior import density_figure
from bfa_core.plots.theme import DATA, Plot, zero_line
from bfa_core.views.causal.subject import Sketch
from bfa_core.views.numbers import Estimate, fixed
from bfa_core.views.parts import Columns, Diagram, Figure, Parts, words
from bfa_core.views.view import Context, never, view
from bfa_core.work.setting import declare_choice, declare_number

WORLD = declare_choice("teaching.world", {name: name.capitalize() for name in WORLDS}, label="World")
STRENGTHS = [
    declare_number(f"teaching.{name}", (-2, 2), default=default, step=0.1)
    for name, default in {"direct": 0.3, "first": 1.0, "second": 1.0}.items()
]
ROWS = declare_number("teaching.rows", (20, 2000), default=300, step=20, label="Rows")


@view("Fork, pipe, collider", Sketch, place=70, tab="The DAG", in_report=never, alone=True)
def teaching(_: Sketch, context: Context) -> Parts:
    yield words("note", "Simulated data with a known truth. They have nothing to do with the data in use.")
    world, rows = context.switch(WORLD, label_visibility="collapsed"), context.slider(ROWS)
    arrows = zip(STRENGTHS, [("X", "Y"), *WORLDS[world.value][:2]], strict=True)
    direct, first, second = (context.slider(setting, label=" → ".join(arrow)) for setting, arrow in arrows)
    result = experiment(world.value, direct.value, first.value, second.value, rows=int(rows.value))
    labels = {arrow: fixed(one, 1) for arrow, one in result.strengths.items()}
    graph = Diagram("the simulated world", dag_dot(result.dag, labels=labels))
    estimates = Figure("estimates with and without Z", experiment_figure(result, context.interval))
    yield Columns([[world, direct, first, second, rows], [graph], [estimates]], (4, 4, 7))
    yield words("answer", *experiment_sentence(world.value, result, context.interval))


def experiment_sentence(world: str, result: Experiment, interval: Interval) -> list[str]:
    unadjusted, adjusted = (Estimate.of(one, interval, 2) for one in (result.unadjusted, result.adjusted))
    moral = {
        "fork": "Z is a common cause. Ignoring it leaves a back door open, so here you must adjust.",
        "pipe": "Z is a mediator. Adjusting blocks part of the effect, and leaves only the direct part.",
        "collider": "Z is a common effect. Adjusting for it opens a path that was closed, and creates bias.",
    }
    return [
        f"The true total effect of X on Y is {fixed(result.total_effect, 2)}. Ignoring Z gives "
        f"{unadjusted.with_interval(interval)}, and adjusting for Z gives "
        f"{adjusted.with_interval(interval)}.",
        moral[world],
    ]


def experiment_figure(result: Experiment, interval: Interval) -> Plot:
    truth = zero_line() | {
        "x0": result.total_effect,
        "x1": result.total_effect,
        "line": {"color": DATA, "width": 3},
    }
    draws = {"Ignoring Z": result.unadjusted, "Adjusting for Z": result.adjusted}
    return density_figure(draws, interval, "Effect of X on Y (grey: the truth)", 280, [truth])
