"""A fitted regression in mathematical notation. Symbols are generated, so users' text never enters LaTeX."""

from collections import Counter
from itertools import batched

from bfa_core.fits.regression.fit import RegressionFit
from bfa_core.models.distributions import MEAN_NU_MINUS_ONE, AboveOne, NearPooled, Normals
from bfa_core.models.terms.base import Term, subscripted
from bfa_core.models.terms.departures import Bend
from bfa_core.models.variables import Column, Numeric
from bfa_core.views.numbers import plain
from bfa_core.views.parts import Notation
from bfa_core.views.regression.serial import LIKELIHOOD, serial_legend
from bfa_core.wording import listed
from bfa_core.work.names import PLAIN_NAMES, Names

MAX_PRIORS_LISTED = 8


def notation(fit: RegressionFit, names: Names = PLAIN_NAMES) -> Notation:
    symbols = {name: f"x_{{{i}}}" for i, name in enumerate(fit.numerics, 1)}
    symbols |= {name: f"c_{{{i}}}" for i, name in enumerate(fit.categories, 1)}
    of_units = {one.name: f"g_{{{i}}}" for i, one in enumerate(fit.varying, 1)}
    of_means = {one.name: f"m_{{{i}}}" for i, one in enumerate(fit.unit_means, 1)}
    derived = {one.column.name: one.column for one in fit.derived}
    symbols |= {name: f"d_{{{i}}}" for i, name in enumerate(derived, 1)}
    outcome = fit.outcome
    legend = {
        "y": names(outcome.name if outcome.stored_as else outcome.column.name)
        if outcome.linked
        else _meaning(outcome, names)
    }
    legend |= {
        symbol: _meaning(derived.get(name) or fit.predictors[name], names) for name, symbol in symbols.items()
    }
    legend |= {of_means[one.name]: _meaning(one, names) for one in fit.unit_means}
    legend |= {symbol: f"the row's {names(name)}" for name, symbol in of_units.items()}
    symbols |= of_units | of_means
    legend |= {"n": names(outcome.size.name)} if outcome.size else {}
    legend |= serial_legend(fit, names) | dict(fit.family.legend)

    parts, priors = [], []
    for term in fit.terms:
        alike = [other for other in fit.terms if other.symbol == term.symbol]
        number = [str(alike.index(term) + 1)] if len(alike) > 1 else []
        parts.append(term.latex(number, symbols))
        if isinstance(term, Bend):
            legend[f"f_{{{','.join(number)}}}"] = (
                f"a penalised spline in {names(term.title)}, less its straight part. Its priors are in the "
                "script"
            )
        else:
            priors += _prior_lines(fit, term, number)
    for letter, varying in zip("uvw", fit.varying, strict=False):
        parts += varying.latex(letter, symbols)
        priors += varying.prior_latex(letter)
    hyperparameters = [one for term in fit.terms for one in term.hyperparameters]
    for one in fit.parameters.values():
        if isinstance(one.prior, Normals):
            continue
        symbol = r"\delta_k" if one.labels else subscripted(one.name, ["j"] if one.groups else [])
        if one in hyperparameters:
            symbol = subscripted("tau", [str(hyperparameters.index(one) + 1)])
            legend[symbol] = one.name
        if isinstance(one.prior, NearPooled):
            priors.append(r"\sigma_j^2 &\sim \text{InverseGamma}(w_j/2,\ w_j s_j^2/2)")
            legend["w_j"] = (
                "how many rows this prior is worth: 0.5, or 4 for a group with under 3 rows or no spread"
            )
            legend["s_j"] = (
                f"the pooled residual SD, {plain(one.prior.scales.max())}, but at most 3 times group j's own"
            )
        elif isinstance(one.prior, AboveOne):
            priors.append(rf"{symbol} - 1 &\sim \text{{Exponential}}(1/{MEAN_NU_MINUS_ONE})")
        else:
            priors.append(rf"{symbol} &\sim \text{{{one.prior}}}")

    legend |= {"s": "how the spread changes, as estimated from the residuals"} if fit.spread_follows else {}
    likelihood = fit.family.latex.format(
        sigma=subscripted("sigma", [f"{symbols[one.name]}[i]" for one in fit.spread_by])
        + (
            rf"\,s({','.join(f'{symbols[name]}[i]' for name in fit.spread_follows)})"
            if fit.spread_follows
            else ""
        ),
        size="n[i]" if outcome.size else "1",
        times_size=r"n[i]\," if outcome.size else "",
    )
    total = r" \\ &\quad + ".join(" + ".join(three) for three in batched(parts, 3))
    lines = [
        LIKELIHOOD if fit.serial else rf"y[i] &\sim {likelihood}",
        f"{fit.family.link.latex} &= {total}",
        *priors,
        *[rf"{fit.family.further_latex} &= \text{{the same terms, with their own coefficients and priors}}"]
        * bool(fit.family.further_latex),
    ]
    return Notation(r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}", legend)


def _prior_lines(fit: RegressionFit, term: Term, number: list[str]) -> list[str]:
    by_name = fit.term_priors(term)
    priors = [str(by_name[name]) for name in term.names(shown=True)]
    usual = Counter(priors).most_common(1)[0][0]
    unusual = [(str(j), prior) for j, prior in enumerate(priors, 1) if prior != usual]
    lines = [
        rf"{subscripted(term.symbol, [*number, j])} &\sim \text{{{prior}}}"
        for j, prior in unusual[:MAX_PRIORS_LISTED]
    ]
    if len(unusual) > MAX_PRIORS_LISTED:
        lines.append(rf"&\text{{and {len(unusual) - MAX_PRIORS_LISTED} more, as in the script}}")
    name = subscripted(term.symbol, number + (["j"] if term.size > 1 else []))
    return [*lines, rf"{name} &\sim \text{{{usual}}}" + (r"\text{ for other } j" if unusual else "")]


def _meaning(column: Column, names: Names) -> str:
    if not isinstance(column, Numeric):
        levels = listed(f"{j} = {one}" for j, one in enumerate(column.shown, 1))
        return f"the level of {names(column.name)}: {levels}"
    name = names.in_numbers(column.name)
    if not column.standardised:
        return f"{name}, as it is"
    return f"{name}, standardised (mean {plain(column.mean, 4)}, SD {plain(column.sd, 4)})"
