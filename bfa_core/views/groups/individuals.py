"""How far the groups' members overlap, which a sure difference in means does not say."""

from bfa_core.fits.interval import Interval
from bfa_core.fits.regression.contrasts import Contrast
from bfa_core.plots.posterior import density_figure
from bfa_core.plots.theme import Plot
from bfa_core.views.groups.subject import Groups
from bfa_core.views.numbers import Estimate, fixed
from bfa_core.views.parts import Figure, Parts, words
from bfa_core.views.regression.contrasts import _side, averaged_clause
from bfa_core.views.view import Context, view
from bfa_core.work.names import PLAIN_NAMES, Names
from bfa_core.work.setting import declare

CONTRAST = declare("categorical.individuals", str, label="For", quiet=True)


@view(
    "Individuals",
    Groups,
    place=12,
    tab="Results",
    applies=lambda subject, _: "individuals" in subject.fit.family.tabs,
)
def individuals(subject: Groups, context: Context) -> Parts:
    if not (by_name := {one.name: one for one in subject.contrasts}):
        yield words("prompt", "Choose a contrast above.")
        return
    chosen = context.one(CONTRAST, list(by_name), width=400)
    if len(by_name) > 1:
        yield chosen
    yield words("answer", individuals_sentence(by_name[chosen.value], context.interval, context.names))
    title = f"{subject.fit.family.quantities} against individuals"
    yield Figure(title, individuals_figure(by_name[chosen.value], context.interval, context.names))
    yield words("note", "Groups can differ surely on average while their members overlap widely.")


def individuals_sentence(contrast: Contrast, interval: Interval, names: Names = PLAIN_NAMES) -> str:
    one, means = (Estimate.of(draws, interval) for draws in (contrast.individuals, contrast.difference))
    unit = names.change(contrast.fit.outcome)
    alike = ", alike in the other predictors" if len(contrast.fit.predictors) > 1 else ""
    if partners := contrast.fit.partners(contrast.category):
        alike += (
            f" ({averaged_clause(contrast.fit, [contrast.category], partners, contrast.settings, names)})"
        )
    seen = "" if alike else f" (in the data, {fixed(contrast.share_of_pairs_higher, 2)} of such pairs)"
    return (
        f"Take one individual where {names(contrast.category)} is {_side(contrast.first)} and one where it "
        f"is {_side(contrast.second)}{alike}. Under the model, the first has the higher "
        f"{names.outcome(contrast.fit.outcome)} with probability "
        f"{fixed(contrast.chance_first_is_higher, 2)}{seen}. Their difference would lie from "
        f"{one.span_in(unit)} ({interval}), while the difference in {contrast.fit.family.quantities} lies "
        f"from {means.span_in(unit)}."
    )


def individuals_figure(contrast: Contrast, interval: Interval, names: Names = PLAIN_NAMES) -> Plot:
    draws = {
        f"Between the {contrast.fit.family.quantities}": contrast.difference,
        "Between two individuals": contrast.individuals,
    }
    outcome = contrast.fit.outcome
    title = names.change(outcome).titled(f"Difference in {names.outcome(outcome)}")
    return density_figure(draws, interval, f"{title}: {contrast.name}")
