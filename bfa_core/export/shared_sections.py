"""What every report says in the same way."""

from collections.abc import Mapping, Sequence

from bfa_core.export.document import Captioned, Part, Section, software_sentence
from bfa_core.fits.fit import Fit
from bfa_core.fits.interval import Interval
from bfa_core.report.tables import ENGINE_NAMES, convergence_table, engine_sentence
from bfa_core.wording import listed

PRIOR_WIDTHS = {"Wider": 2.0, "As reported": 1.0, "Narrower": 0.5}


def computation_sentence(fits: Sequence[Fit], interval: Interval) -> str:
    engines = listed(list(dict.fromkeys(ENGINE_NAMES[fit.engine] for fit in fits)))
    draws = min(len(fit.draws) for fit in fits)
    size = round(min(fit.diagnostics.effective_size for fit in fits), -2)
    kind = "highest-density intervals (HDI)" if interval.kind == "hdi" else "equal-tailed intervals (ETI)"
    return (
        f"Results rest on {draws:,} posterior draws ({engines}; effective size about {size:,.0f}), and are "
        f"given as medians with {interval.percent} {kind}. {software_sentence()}"
    )


def computation_section(fits: Mapping[str, Fit]) -> Section:
    """`fits` may name each fit with a few leading words."""
    parts: list[Part] = []
    for lead, fit in fits.items():
        parts.append(f"{lead}{engine_sentence(fit.diagnostics, len(fit.draws))} The seed was {fit.seed}.")
        if fit.engine == "nuts":
            parts.append(Captioned("Convergence of each parameter.", convergence_table(fit)))
    return Section("Computation", parts)
