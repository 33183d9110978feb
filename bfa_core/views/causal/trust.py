"""Two things that can spoil an answer although its DAG passes every test."""

from bfa_core.views.causal.hidden import hidden_parts
from bfa_core.views.causal.overlap import overlap_parts
from bfa_core.views.causal.subject import WhatIf
from bfa_core.views.parts import Columns, Parts
from bfa_core.views.view import Context, view


@view("Trust", WhatIf, place=12, applies=lambda subject, _: subject.can_have_effect)
def trust(subject: WhatIf, context: Context) -> Parts:
    yield from overlap_parts(subject, context)
    yield Columns([hidden_parts(subject, context)])
