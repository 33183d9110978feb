"""The questions that the dashboard answers, each with a picture and an example."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Card:
    question: str
    detail: str
    picture: str  # its file in pictures/
    example: str
    file: str  # in data/
    page: str
    settings: Mapping[str, Any]
    complete: tuple[str, ...] = ()  # it keeps the rows that have these columns


def _named(**columns: tuple[str, str]) -> dict[str, str]:
    """The settings for each column's display name and unit."""
    names = {f"column.name.{column}": name for column, (name, _) in columns.items()}
    return names | {f"column.unit.{column}": unit for column, (_, unit) in columns.items()}


_PENGUINS = _named(
    flipper_length_mm=("flipper length", "mm"),
    bill_length_mm=("bill length", "mm"),
    body_mass_g=("body mass", "g"),
)

CARDS = (
    Card(
        "Do two things go together?",
        "A correlation, and how sure you can be of it.",
        "together",
        "Penguins' flippers and weight",
        "penguins.csv",
        "correlation",
        {"correlation.x": "flipper_length_mm", "correlation.y": "body_mass_g", **_PENGUINS},
    ),
    Card(
        "What predicts an outcome?",
        "Weigh several factors at once, by regression.",
        "predicts",
        "Which penguins are heavy?",
        "penguins.csv",
        "regression",
        {
            "regression.y": "body_mass_g",
            "regression.predictors": ["flipper_length_mm", "bill_length_mm", "sex"],
            "regression.interactions": [],
            **_PENGUINS,
        },
    ),
    Card(
        "Do groups differ?",
        "In place of a t test or an analysis of variance.",
        "groups",
        "Vitamin C and tooth growth",
        "ToothGrowth.csv",
        "categorical",
        {
            "categorical.categories": ["dose"],
            "categorical.first.dose": "2",
            "categorical.second.dose": "0.5",
            "column.name.len": "tooth cell length",
        },
    ),
    Card(
        "What if I changed it?",
        "Draw what causes what, and estimate the effect.",
        "what_if",
        "More wind, less ozone?",
        "airquality.csv",
        "counterfactuals",
        {
            "counterfactuals.dag": "dag { Wind [exposure]; Temp -> {Wind Ozone}; Wind -> Ozone }",
            "column.family.Ozone": "positive",
            **_named(Wind=("wind", "mph"), Ozone=("ozone", "ppb"), Temp=("temperature", "°F")),
        },
        complete=("Ozone",),
    ),
    Card(
        "Did it change over time?",
        "Before and after, in the same individuals.",
        "change",
        "Children's jaws at four ages",
        "Orthodont.csv",
        "categorical",
        {
            "categorical.categories": ["age"],
            "categorical.first.age": "14",
            "categorical.second.age": "8",
            "column.unit.distance": "mm",
        },
    ),
    Card(
        "Are two categories related?",
        "A table of counts, in place of a chi-squared test.",
        "counts",
        "Who survived the Titanic?",
        "Titanic.csv",
        "categorical",
        {},
    ),
)
