import pytest

from bfa_core.fits.interval import Interval
from bfa_core.models.correlation.model import RhoPrior
from bfa_core.views.correlation.sentences import PRIOR_PRESETS, prior_sentence
from bfa_core.views.numbers import Estimate, fixed, plain, probability


def test_a_prior_in_words():
    sentence = prior_sentence(RhoPrior(8, 2), Interval())
    assert "near 0.60" in sentence
    assert "P(ρ > 0) = 0.980" in sentence


def test_the_optimistic_prior_is_over_99_percent_positive_as_in_the_article():
    assert "P(ρ > 0) = 0.994" in prior_sentence(PRIOR_PRESETS["Optimistic"], Interval())


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (fixed(-0.004, 2), "0.00"),
        (fixed(-1234.56, 1), "−1,234.6"),
        (fixed(1.2345e-12, 14), "1.23e−12"),
        (fixed(0.999999991, 10), "0.9999999910"),
        (plain(1200.0), "1,200"),
        (plain(0.5), "0.5"),
        (plain(0.0), "0"),
        (probability(1.0), "> 0.999"),
        (probability(0.0), "< 0.001"),
    ],
)
def test_numbers(shown, expected):
    assert shown == expected


def test_an_interval_that_stops_short_of_zero_does_not_print_as_zero():
    assert Estimate.of_summary(0.2, 0.003, 0.41, 0.98, min_decimals=2).span == "0.003 to 0.410"
