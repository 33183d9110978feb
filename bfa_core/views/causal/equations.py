"""The regressions that the answer rests on."""

from bfa_core.views.causal.subject import WhatIf
from bfa_core.views.parts import Parts, Slot, words
from bfa_core.views.regression.checks import predictive_check
from bfa_core.views.regression.coefficients import coefficient_table
from bfa_core.views.regression.model import model_and_priors
from bfa_core.views.view import Context, view
from bfa_core.work.setting import Column, declare

EQUATION = declare("counterfactuals.equation", Column, label="Equation for", quiet=True)
_STAND_IN = "This regression stands in for the DAG's equations. Its priors follow the preset and the sliders."


@view("Equations", WhatIf, place=80, tab="Model")
def equations(subject: WhatIf, context: Context) -> Parts:
    if not (fits := subject.fit.equations):
        yield words("prompt", "No variable has an equation that can be fitted without bias.")
        return
    yield (chosen := context.one(EQUATION, list(fits)[::-1], width=320))
    for name in fits if context.for_report else [chosen.value]:
        fit, own = fits[name], subject.own.get(name)
        if context.for_report:
            yield words("heading", f"The equation for {context.names(name)}")
            yield words("notice", *map(context.names, fit.notices))
            yield from coefficient_table(fit, context, own=True)
        yield from coefficient_table(fit, context, own=not fit.outcome.standardised)
        yield from model_and_priors(
            fit, context, Slot("prior editor", (own, fit)) if own else words("note", _STAND_IN)
        )
        yield from predictive_check(fit, context.names)
