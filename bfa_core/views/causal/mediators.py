"""What the intervention does to each variable on the way."""

from dataclasses import replace

from bfa_core.views.causal.sentences import effect_sentence
from bfa_core.views.causal.subject import WhatIf
from bfa_core.views.parts import Columns, Parts, words
from bfa_core.views.view import Context, view
from bfa_core.work.setting import Column, declare

MAX_DRAWN = 8
DRAWN = declare("counterfactuals.mediators", list[Column], label="Mediators to draw", quiet=True)


def _observed_mediators(subject: WhatIf) -> list[str]:
    dag, q = subject.dag, subject.question
    return [one for one in dag.cut([q.x, *q.hold]).mediators(q.x, q.y) if one not in dag.latent]


@view("Mediators", WhatIf, place=20, tab="Results", applies=lambda subject, _: _observed_mediators(subject))
def mediators(subject: WhatIf, context: Context) -> Parts:
    q, names = subject.question, _observed_mediators(subject)
    if len(names) > MAX_DRAWN:
        yield (chosen := context.several(DRAWN, names, names[:2], max_selections=MAX_DRAWN))
        names = chosen.value[:MAX_DRAWN]

    def mediator(position: int) -> Parts:
        for name in names[position : position + 1]:
            yield words(
                "plain", effect_sentence(subject.whole, replace(q, y=name), context.interval, context.names)
            )
            yield subject.curve(name, context, f"mediator {position + 1}")

    for position in range(0, len(names), 2):
        yield Columns([mediator(position), mediator(position + 1)])
