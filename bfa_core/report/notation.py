"""A fitted regression in mathematical notation. Symbols are generated, so users' text never enters LaTeX."""

from collections import Counter
from dataclasses import dataclass

from bfa_core.models.design import Numeric, Term
from bfa_core.models.distributions import NearPooled, Normal
from bfa_core.models.families import MEAN_NU_MINUS_ONE
from bfa_core.models.model import Column, RegressionModel
from bfa_core.models.outcome import Response
from bfa_core.report.numbers import plain
from bfa_core.wording import listed

MAX_PRIORS_LISTED = 8


@dataclass(frozen=True)
class Notation:
    latex: str
    legend: dict[str, str]  # what each symbol, in LaTeX, stands for


def notation(model: RegressionModel) -> Notation:
    symbols: dict[Column, str] = {model.outcome: "y"}
    symbols |= {one: f"x_{{{i}}}" for i, one in enumerate(model.numerics.values(), 1)}
    symbols |= {one: f"c_{{{i}}}" for i, one in enumerate(model.categories.values(), 1)}

    def at_row(columns: tuple[Column, ...], joint: str) -> str:
        return joint.join(f"{symbols[one]}[i]" for one in columns)

    parts, priors, counts = [], [], {"alpha": 0, "beta": 0}
    for term in model.design.terms:
        counts[term.symbol] += 1
        several = sum(other.symbol == term.symbol for other in model.design.terms) > 1
        number = [str(counts[term.symbol])] if several else []
        cell = [at_row(term.categories, ",")] if term.categories else []
        parts.append(_subscripted(term.symbol, number + cell) + r"\," + at_row(term.numerics, r"\,"))
        priors += _prior_lines(model, term, number)

    groups, prior = model.spread_groups, model.sigma_prior
    sigma = _subscripted("sigma", [at_row(groups.categories, ",")] if groups else [])
    if isinstance(prior, NearPooled):
        priors.append(r"\sigma_j^2 &\sim \text{InverseGamma}(w_j/2,\ w_j s_j^2/2)")
    elif prior:
        priors.append(rf"{_subscripted('sigma', ['j'] if groups else [])} &\sim \text{{{prior}}}")
    rows_of_three = [" + ".join(parts[i : i + 3]) for i in range(0, len(parts), 3)]
    size = model.outcome.size if isinstance(model.outcome, Response) else None
    n, mean = "n[i]" if size else "1", r"n[i]\,\lambda[i]" if size else r"\lambda[i]"
    likelihood, predicted = {
        "normal": (rf"\text{{Normal}}(\mu[i],\ {sigma})", r"\mu[i]"),
        "robust": (rf"\text{{StudentT}}(\nu,\ \mu[i],\ {sigma})", r"\mu[i]"),
        "binary": (
            rf"\text{{BetaBinomial}}({n},\ p[i],\ 1/\sigma^2)"
            if prior
            else rf"\text{{Binomial}}({n},\ p[i])",
            r"\text{logit}\ p[i]",
        ),
        "count": (
            rf"\text{{NegativeBinomial}}({mean},\ 1/\sigma^2)" if prior else rf"\text{{Poisson}}({mean})",
            r"\log \lambda[i]",
        ),
    }[model.family.name]
    if model.family.name == "robust":
        priors.append(rf"\nu - 1 &\sim \text{{Exponential}}(1/{MEAN_NU_MINUS_ONE})")
    lines = [
        rf"y[i] &\sim {likelihood}",
        f"{predicted} &= " + r" \\ &\quad + ".join(rows_of_three),
        *priors,
    ]
    legend = {symbol: _meaning(column) for column, symbol in symbols.items()}
    if isinstance(model.outcome, Response):
        legend["y"] = str(model.outcome.name if model.outcome.event else model.outcome.column.name)
        legend |= {"n": str(size.name)} if size else {}
    if isinstance(prior, NearPooled):
        legend["w_j"] = (
            "how many rows this prior is worth: 0.5, or 4 for a group with under 3 rows or no spread"
        )
        legend["s_j"] = (
            f"the pooled residual SD, {plain(prior.scales.max())}, but at most 3 times group j's own"
        )
    return Notation(r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}", legend)


def _subscripted(symbol: str, subscripts: list[str]) -> str:
    return f"\\{symbol}" + (f"_{{{','.join(subscripts)}}}" if subscripts else "")


def _prior_lines(model: RegressionModel, term: Term, number: list[str]) -> list[str]:
    span = model.design.spans[term]
    by_name = dict(
        zip(term.names(), map(Normal, model.prior_means[span], model.prior_sds[span]), strict=True)
    )
    priors = [str(by_name[name]) for name in term.names(shown=True)]
    usual = Counter(priors).most_common(1)[0][0]
    unusual = [(str(j), prior) for j, prior in enumerate(priors, 1) if prior != usual]
    lines = [
        rf"{_subscripted(term.symbol, [*number, j])} &\sim \text{{{prior}}}"
        for j, prior in unusual[:MAX_PRIORS_LISTED]
    ]
    if len(unusual) > MAX_PRIORS_LISTED:
        lines.append(rf"&\text{{and {len(unusual) - MAX_PRIORS_LISTED} more, as in the script}}")
    name = _subscripted(term.symbol, number + (["j"] if term.categories else []))
    return [*lines, rf"{name} &\sim \text{{{usual}}}" + (r"\text{ for other } j" if unusual else "")]


def _meaning(column: Column) -> str:
    if not isinstance(column, Numeric):
        return (
            f"the level of {column.name}: {listed([f'{j} = {one}' for j, one in enumerate(column.shown, 1)])}"
        )
    if not column.standardised:
        return f"{column.name}, as it is"
    return f"{column.name}, standardised (mean {plain(column.mean, 4)}, SD {plain(column.sd, 4)})"
