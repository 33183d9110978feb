"""The level that each category's others are set against, in the results table and the forest plot."""

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.views.parts import Control
from bfa_core.views.view import Context
from bfa_core.work.setting import Column, Level, declare

REFERENCE = declare("column.reference", Level, per=Column, label="Reference level")


def reference_controls(fit: RegressionFit, context: Context) -> dict[str, Control]:
    return {
        name: context.one(REFERENCE.of(name), levels, label=f"Reference for {context.names(name)}", width=280)
        for name, levels in fit.reference_options.items()
    }


def chosen_references(fit: RegressionFit, context: Context) -> dict[str, str]:
    return {name: control.value for name, control in reference_controls(fit, context).items()}
