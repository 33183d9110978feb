"""The units of the watched variable's equation."""

from bfa_core.views.causal.subject import WhatIf
from bfa_core.views.parts import Parts
from bfa_core.views.regression.pooling import pooling
from bfa_core.views.view import Context, view


@view("Units", WhatIf, place=75, tab="Model", applies=lambda subject, _: subject.watched.varies_by)
def units(subject: WhatIf, context: Context) -> Parts:
    yield from pooling(subject.watched, context)
