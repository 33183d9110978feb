"""Guided walks. Each stop opens a real page, already set up."""

from dataclasses import dataclass
from typing import Any

from bfa_core.intake import KeepRange, Step
from bfa_core.work.examples import HEIGHT_MODEL, MILK_MODEL, MILK_STEPS, Analysis


@dataclass(frozen=True)
class Stop:
    example: str
    analysis: Analysis
    to_try: str
    to_notice: str


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    stops: tuple[Stop, ...]


def _stop(example: str, page: str, steps: tuple[Step, ...], settings: dict[str, Any], *words: str) -> Stop:
    return Stop(
        example,
        Analysis(
            "",
            page,
            {key if key.startswith("data.") else f"{page}.{key}": one for key, one in settings.items()},
            steps,
        ),
        *words,
    )


_FEW, _ADULTS = (KeepRange("age", 35, 35),), (KeepRange("age", 18, None),)

LESSONS = {
    "priors": Lesson(
        "Priors and sample size",
        "When does your prior matter, and when do the data overrule it?",
        (
            _stop(
                "Howell1.csv",
                "correlation",
                _FEW,
                {},
                "Only people aged 35. Click Sceptical, then drag Expect negative to the right.",
                "The posterior follows the prior a long way. Eleven rows cannot outvote a firm belief.",
            ),
            _stop(
                "Howell1.csv",
                "correlation",
                _ADULTS,
                {},
                "Now all 352 adults. Click Sceptical again, then Optimistic.",
                "The estimate barely moves, and the posterior is far narrower than any of the priors.",
            ),
            _stop(
                "Howell1.csv",
                "correlation",
                _ADULTS,
                {"a": 1, "b": 50},
                "This prior is all but sure that taller people weigh less. Drag Expect negative back "
                "down to 1.",
                "Even it ends on a positive correlation, though a smaller one. Report your prior, so "
                "that readers can judge.",
            ),
        ),
    ),
    "outliers": Lesson(
        "Outliers",
        "What can one mistyped value do to a correlation?",
        (
            _stop(
                "revision_simulated.csv",
                "correlation",
                (),
                {"model": "normal"},
                "Find the point that lies far from the rest, and hover over it. Its hours were typed "
                "without the decimal point.",
                "The normal model, like Pearson's r, stretches its ellipse to reach that one row, "
                "and loses the pattern in the other 29.",
            ),
            _stop(
                "revision_simulated.csv",
                "correlation",
                (),
                {"model": "robust", "tab": "Summary"},
                "This is the robust model, on the same rows. Look up nu in the Summary below.",
                "A low nu means heavy tails: the model expects the odd wild row, so it fits the "
                "rest. Pearson's r has not changed.",
            ),
            _stop(
                "revision_simulated.csv",
                "correlation",
                (KeepRange("hours", None, 20),),
                {"model": "normal"},
                "The row is now filtered out. Under Options, switch Model between Normal and Robust.",
                "The two agree. Robustness costs little on clean data, but it does not replace "
                "checking your file.",
            ),
        ),
    ),
    "spurious": Lesson(
        "Spurious association",
        "Do more marriages lead to more divorces?",
        (
            _stop(
                "WaffleDivorce.csv",
                "regression",
                (),
                {"predictors": ["Marriage"]},
                "Read the slope of Marriage. Then add MedianAgeMarriage to the predictors.",
                "Alone, the marriage rate predicts divorce. Among states that marry at the same age, "
                "it hardly does.",
            ),
            _stop(
                "WaffleDivorce.csv",
                "regression",
                (),
                {"tab": "Predictor residuals", "residual": "Marriage"},
                "Scroll down to the two plots, and switch between the predictors.",
                "What is left of Marriage, once age is known, says nothing about divorce. What is "
                "left of age still does.",
            ),
            _stop(
                "WaffleDivorce.csv",
                "counterfactuals",
                (),
                {"tab": "Rival DAG"},
                "Choose Marriage under Set. Below, the rival DAG has no arrow from Marriage to Divorce.",
                "Setting the marriage rate changes divorce little. The data do not contradict the "
                "rival, but do not prove it either.",
            ),
        ),
    ),
    "masked": Lesson(
        "Masked relationship",
        "Can two real effects hide each other?",
        (
            _stop(
                "milk.csv",
                "regression",
                MILK_STEPS,
                MILK_MODEL | {"predictors": ["z(neocortex)"]},
                "Read the slope of the neocortex. Then replace it with z(log mass).",
                "On its own, neither predictor has an interval that stays clear of zero.",
            ),
            _stop(
                "milk.csv",
                "correlation",
                MILK_STEPS,
                {"x": "z(log mass)", "y": "z(neocortex)"},
                "See how the two predictors go together.",
                "Heavier species have more neocortex. If one raises milk energy and the other lowers "
                "it, they cancel.",
            ),
            _stop(
                "milk.csv",
                "regression",
                MILK_STEPS,
                MILK_MODEL | {"tab": "Compare models"},
                "Both are now in the model. Scroll down to compare the three models, then try weak priors.",
                "Together, both slopes move away from zero in opposite directions, and further with "
                "weak priors.",
            ),
        ),
    ),
    "pooling": Lesson(
        "Repeated rows and pooling",
        "What changes when each person gives several rows?",
        (
            _stop(
                "sleepstudy.csv",
                "regression",
                (),
                {"data.units": []},
                "Read the slope's interval. Then, under Rows are grouped by, choose Subject.",
                "The slope stays and its interval widens: these are 18 people, not 180.",
            ),
            _stop(
                "sleepstudy.csv",
                "regression",
                (),
                {"tab": "Units"},
                "Scroll down to each person's line, raw and pooled.",
                "People differ in level and in slope. Pooling draws the most extreme lines towards the rest.",
            ),
            _stop(
                "sleepstudy.csv",
                "regression",
                (KeepRange("Days", None, 2),),
                {"tab": "Units"},
                "Now each person has only three days. Look at the lines again.",
                "With less to go on, the raw slopes scatter widely and the pooled ones borrow far more.",
            ),
        ),
    ),
    "contrasts": Lesson(
        "Categories and contrasts",
        "What does it mean to say that two groups differ?",
        (
            _stop(
                "Howell1.csv",
                "categorical",
                (),
                HEIGHT_MODEL | {"tab": "Individuals"},
                "Read the difference in mean height (0 is female). Then scroll down to the individuals.",
                "The means surely differ, yet a random female is taller than a random male 3 or 4 "
                "times in 10.",
            ),
            _stop(
                "Howell1.csv",
                "categorical",
                (),
                HEIGHT_MODEL | {"tab": "Index or indicator"},
                "Scroll down to the open tab, and drag its slider, the prior SD of the difference.",
                "With an indicator, one group starts out less certain than the other, only because "
                "of how it was coded.",
            ),
            _stop(
                "milk.csv",
                "categorical",
                (),
                {"kind": "all"},
                "Look at all six pairs. Then choose Two sets of levels, and compare both kinds of "
                "monkey with the rest.",
                "Judge a difference by its own interval, not by whether the groups' intervals overlap.",
            ),
        ),
    ),
}
