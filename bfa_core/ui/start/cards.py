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


CARDS = (
    Card(
        "Do two things go together?",
        "A correlation, and how sure you can be of it.",
        "together",
        "Penguins' flippers and weight",
        "penguins.csv",
        "correlation",
        {"correlation.x": "flipper_length_mm", "correlation.y": "body_mass_g"},
    ),
    Card(
        "What predicts an outcome?",
        "Weigh several factors at once, by regression.",
        "predicts",
        "Ozone and the weather",
        "airquality.csv",
        "regression",
        {"column.family.Ozone": "positive"},
    ),
    Card(
        "Do groups differ?",
        "In place of a t test or an analysis of variance.",
        "groups",
        "Vitamin C and tooth growth",
        "ToothGrowth.csv",
        "categorical",
        {"categorical.categories": ["dose"]},
    ),
    Card(
        "What if I changed it?",
        "Draw what causes what, and estimate the effect.",
        "what_if",
        "More wind, less ozone?",
        "airquality.csv",
        "counterfactuals",
        {"counterfactuals.dag": "dag { Wind [exposure]; Temp -> {Wind Ozone}; Wind -> Ozone }"},
    ),
    Card(
        "Did it change over time?",
        "Before and after, in the same individuals.",
        "change",
        "Children's jaws at four ages",
        "Orthodont.csv",
        "categorical",
        {"categorical.categories": ["age"]},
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
