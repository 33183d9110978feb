"""What missing values cost an analysis, and how the rows that have them differ."""

from dataclasses import dataclass

from bfa_core.fits.dropped import Gap, gaps_between
from bfa_core.models.imputed_rows import ImputedRows
from bfa_core.views.numbers import Estimate, as_table, fixed, plain
from bfa_core.views.parts import Button, Columns, Part, Parts, Table, words
from bfa_core.views.regression.subject import Regressed
from bfa_core.views.view import Analysis, Context, view
from bfa_core.wording import listed, quoted_list
from bfa_core.work.declared import MISSING
from bfa_core.work.names import Names

TOLD_ABOVE = 0.1  # of the rows
MAX_COMPARED, MAX_SHOWN, MAX_NAMED = 200, 15, 3
_ASSUMPTION = (
    "Imputation assumes that values are missing at random: why one is missing may depend on the other "
    "columns, but not on the value itself. No data can check that."
)


@dataclass(frozen=True)
class Loss:
    rows: int
    total: int
    lacking: dict[str, int]  # how many values each column lacks, the most first
    gaps: list[Gap]

    @property
    def is_large(self) -> bool:
        return self.rows > TOLD_ABOVE * self.total

    @property
    def share(self) -> str:
        return f"{self.rows:,} of {self.total:,} rows ({self.rows / self.total:.0%})"

    @property
    def differing(self) -> list[str]:
        return [one.name for one in self.gaps if one.is_clear(len(self.gaps))]


def loss_to(names: list[str], context: Context) -> Loss:
    """Of the rows with a gap in any of these columns."""
    data = context.data

    def count() -> Loss:
        absent = data.frame[names].isna()
        incomplete, counts = absent.any(axis=1).to_numpy(), absent.sum().sort_values(ascending=False)
        compared = [name for name in data.measures + data.categories if name not in data.units]
        gaps = gaps_between(data.frame, incomplete, compared[:MAX_COMPARED]) if names else []
        return Loss(
            int(incomplete.sum()), len(incomplete), {str(k): int(n) for k, n in counts.items() if n}, gaps
        )

    return data.remembered("loss", tuple(names), count)


def missing_notice(subject: Analysis, context: Context) -> Parts:
    """For beside the answer."""
    rows, loss = subject.fit.rows, loss_to(subject.incomplete, context)
    looks = {"width": "stretch"}
    if isinstance(rows, ImputedRows):
        filled = f"{(~rows.is_whole).sum():,} of {rows.total:,} rows"
        told = f"Missing values in {filled} were imputed, and the intervals include the doubt about them."
        back = Button(
            "Use complete rows only",
            {MISSING: "drop"},
            leads_to_top=True,
            looks=looks | {"icon": ":material/undo:"},
        )
        yield Columns([[words("notice", told)], [back]], (7, 2), centred=True)
    if not loss.is_large:
        return
    lacking = quoted_list(map(context.names, loss.lacking), "or", MAX_NAMED)
    told = f"{loss.share} were left out, because they lack {lacking}."
    if loss.differing:
        names = listed(map(context.names, loss.differing), most=MAX_NAMED)
        told += f" They differ from the rest in {names}, so the answer may not hold for them."
    else:
        told += " No other column shows them to differ from the rest."
    offer: list[Part] = []
    if subject.can_impute and context.settings[MISSING] == "drop":
        looks |= {"icon": ":material/format_color_fill:", "help": MISSING.help or ""}
        offer.append(Button("Impute them", {MISSING: "impute"}, leads_to_top=True, looks=looks))
    yield (
        Columns([[words("warning", told)], offer], (11, 2), centred=True) if offer else words("warning", told)
    )


def _applies(subject: Analysis, context: Context) -> bool:
    return isinstance(subject.fit.rows, ImputedRows) or loss_to(subject.incomplete, context).is_large


@view("Missing values", Analysis, place=65, tab="Checks", applies=_applies)
def missing_values(subject: Analysis, context: Context) -> Parts:
    rows = subject.fit.rows
    names = list(
        dict.fromkeys([*subject.incomplete, *(rows.filled if isinstance(rows, ImputedRows) else ())])
    )
    loss = loss_to(names, context)
    gaps = listed(f"{count:,} in {context.names(name)}" for name, count in loss.lacking.items())
    yield words("plain", f"{loss.share} have missing values: {gaps}.")
    if loss.gaps:
        compared = [_row(one, len(loss.gaps), context.names) for one in loss.gaps[:MAX_SHOWN]]
        headings = [
            "Column",
            "Complete rows",
            "Incomplete rows",
            "Incomplete rows that have it",
            "Gap in SDs",
            "Clear",
        ]
        yield Table(as_table(compared, headings), "Complete rows against incomplete ones: means and shares.")
        yield words(
            "note",
            "Means and shares, with the clearest gaps first. A clear gap is more than chance would give "
            "among this many columns. Rows can also differ in the values that are missing.",
        )
    if not isinstance(rows, ImputedRows):
        if not subject.can_impute:
            yield words("hint", "Multiple Regression and Counterfactuals can impute missing values.")
        return
    yield words("plain", f"{context.names(rows)} {_ASSUMPTION}")
    if isinstance(subject, Regressed):
        yield from _both_ways(subject, context)


def _row(gap: Gap, among: int, names: Names) -> list[str]:
    name = names.axis(gap.name) if gap.level is None else f"{names(gap.name)} = {gap.level}"
    sides = [plain(one) if gap.level is None else f"{one:.0%}" for one in (gap.complete, gap.incomplete)]
    return [name, *sides, fixed(gap.known, 0), fixed(gap.in_sds, 2), "Yes" if gap.is_clear(among) else ""]


def _both_ways(subject: Regressed, context: Context) -> Parts:
    ways = {"Imputed": subject.fit, "Complete rows only": subject.on_complete_rows(context).fit}
    results = {way: subject.results(fit, context.names) for way, fit in ways.items()}
    rows = [
        [
            name,
            *(
                Estimate.of(one[name], context.interval).with_span if name in one else ""
                for one in results.values()
            ),
        ]
        for name in results["Imputed"]
    ]
    headings = [f"{way} ({context.interval})" for way in ways]
    yield Table(as_table(rows, ["Result", *headings]), "The result, with and without imputation.")
    yield words("note", subject.results_note)
