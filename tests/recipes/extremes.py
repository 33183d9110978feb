"""A toy view, as docs/architecture.md describes it."""

from bfa_core.views.parts import words
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.view import view
from bfa_core.work.setting import declare_choice

END = declare_choice("regression.end", {"highest": "Highest", "lowest": "Lowest"}, label="End")


@view("Extremes", Regressed, place=65)
def extremes(subject, context):
    yield (end := context.switch(END))
    low, high = subject.fit.outcome.range
    yield words(
        "answer",
        f"The {end.value} {subject.fit.outcome.name} is {high if end.value == 'highest' else low:g}.",
    )
