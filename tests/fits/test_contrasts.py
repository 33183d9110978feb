import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bfa_core as bfa
from bfa_core.fits.regression.contrasts import contrast
from tests.support import example


def two_groups(seed, small, large, spread, gap):
    rng = np.random.default_rng(seed)
    y = np.r_[rng.normal(gap, spread, small), rng.normal(0, 1, large)]
    return pd.DataFrame({"g": ["small"] * small + ["large"] * large, "y": y})


def test_female_minus_male_height_as_in_the_chapter():
    priors = {"alpha": bfa.Normal(178, 20), "sigma": bfa.Uniform(0, 50)}
    fit = bfa.regress(
        example("Howell1"), "height", ["male"], priors=priors, standardize=False, categorical=["male"]
    )
    difference = fit.contrast("male", 0, 1)
    assert (round(difference.mean(), 1), round(difference.std(), 1)) == (-7.7, 2.3)


@pytest.mark.parametrize(
    "design", [(3, 57, 1, 4), (6, 120, 5, 0), (5, 200, 10, 10)], ids=["rare and distant", "variable", "both"]
)
@pytest.mark.slow
def test_the_default_contrast_covers_the_truth(design):
    draws = (
        bfa.regress(two_groups(seed, *design), "y", ["g"]).contrast("g", "small", "large")
        for seed in range(250)
    )
    assert np.mean([np.quantile(one, 0.025) < design[3] < np.quantile(one, 0.975) for one in draws]) >= 0.9


def test_separate_spreads_agree_with_welch():
    frame = two_groups(0, 40, 200, 3, 1)
    welch = stats.ttest_ind(frame["y"][:40], frame["y"][40:], equal_var=False).confidence_interval()
    ours = np.quantile(bfa.regress(frame, "y", ["g"]).contrast("g", "small", "large"), [0.025, 0.975])
    assert ours == pytest.approx(welch, abs=0.06)


def test_individuals_are_kept_apart_from_means():
    one = contrast(bfa.regress(two_groups(0, 5000, 9000, 2, 1), "y", ["g"]), "g", ["small"], ["large"])
    assert one.difference.std() < 0.04
    assert one.individuals.std() == pytest.approx(np.sqrt(5), rel=0.04)
    assert one.chance_first_is_higher == pytest.approx(stats.norm.cdf(1 / np.sqrt(5)), abs=0.01)
    assert one.standardised.mean() == pytest.approx(1 / np.sqrt(2.5), abs=0.04)
    assert (one.share_within(0.5), one.share_within(1.5)) == (0, 1)


def test_marginal_means_weight_the_other_levels_equally():
    frame = example("penguins").dropna().query("not (species == 'Gentoo' and sex == 'male' and year > 2007)")
    fit = bfa.regress(frame, "body_mass_g", ["species", "sex"], interactions=[("species", "sex")])
    expected = frame.groupby(["species", "sex"])["body_mass_g"].mean().groupby("species").mean()
    assert fit.level_means("species").mean().to_dict() == pytest.approx(expected.to_dict(), abs=4)
    sets = fit.contrast("species", ["Adelie", "Chinstrap"], "Gentoo").mean()
    assert sets == pytest.approx(expected.iloc[:2].mean() - expected["Gentoo"], abs=5)


def test_empty_cells_never_yield_a_number_from_the_prior():
    frame = example("penguins")
    fit = bfa.regress(frame, "body_mass_g", ["species", "island"], interactions=[("species", "island")])
    assert "4 of the 9 combinations" in fit.notices[0]
    assert list(fit.level_means("species")) == ["Adelie"]
    assert list(fit.level_means("species", {"island": "Dream"})) == ["Adelie", "Chinstrap"]
    # Only Adelie penguins live on all three islands.
    adelie = frame.query("species == 'Adelie'").groupby("island")["body_mass_g"].mean()
    assert fit.level_means("island").mean().to_dict() == pytest.approx(adelie.to_dict(), abs=6)
    with pytest.raises(bfa.InputError, match="combinations never occur"):
        fit.contrast("species", "Adelie", "Gentoo")


@pytest.mark.parametrize("spread", ["shared", "groups"])
def test_relabelling_and_reordering_change_no_estimate(spread):
    frame = example("milk")
    renamed = pd.Categorical(
        frame["clade"].str[::-1], sorted(frame["clade"].str[::-1].unique(), reverse=True)
    )
    one, other = (
        bfa.regress(f, "kcal.per.g", ["clade"], spread=spread) for f in (frame, frame.assign(clade=renamed))
    )
    assert np.array_equal(
        one.contrast("clade", "Ape", "Strepsirrhine"), other.contrast("clade", "epA", "enihrrispertS")
    )
    assert list(other.level_means("clade")) == list(renamed.categories)


def test_codes_as_a_category():
    frame = pd.DataFrame({"site": [1, 1, 2, 2, 3, 3], "y": [1, 2, 9, 10, 1, 2]})
    assert bfa.regress(frame, "y", ["site"], categorical=["site"]).level_means("site").mean().idxmax() == "2"


def test_one_row_tied_values_and_missing_labels():
    frame = pd.concat([two_groups(0, 1, 40, 1, 3), pd.DataFrame({"g": ["tied"] * 5 + [None] * 2, "y": 1.0})])
    fit = bfa.regress(frame, "y", ["g"])
    spread = fit.level_means("g").std()
    assert "2 in “g”" in str(fit.rows)
    assert 0.7 < spread["small"] < 1.5
    assert spread["tied"] > 0.1


def test_a_noisy_group_does_not_blur_quiet_ones():
    noise = np.random.default_rng(0).standard_normal((3, 20))
    frame = pd.DataFrame(
        {"g": np.repeat(list("abc"), 20), "y": (noise * [[0.1], [0.1], [100]] + [[1], [2], [1000]]).ravel()}
    )
    assert bfa.regress(frame, "y", ["g"]).contrast("g", "b", "a").std() < 0.04


@pytest.mark.parametrize("quiet", [0.1, 0.5])
def test_a_quiet_group_does_not_speak_for_all_when_slopes_differ(quiet):
    x, noise = np.random.default_rng(0).standard_normal((2, 400))
    steep = np.arange(400) >= 200
    fit = bfa.regress(
        pd.DataFrame({"g": steep, "x": x, "y": np.where(steep, 2 * x + noise, quiet * noise)}),
        "y",
        ["x", "g"],
    )
    assert fit.slope("x").mean() == pytest.approx(1, abs=0.2)
    assert "An interaction would show" in fit.notices[0]


@pytest.mark.slow
def test_a_variable_group_is_still_covered_beside_a_covariate():
    covered = []
    for seed in range(200):
        frame = two_groups(seed, 8, 120, 5, 0).assign(x=np.random.default_rng([seed, 1]).normal(size=128))
        difference = bfa.regress(frame.assign(y=frame["y"] + frame["x"]), "y", ["g", "x"]).contrast(
            "g", "small", "large"
        )
        covered.append(np.quantile(difference, 0.025) < 0 < np.quantile(difference, 0.975))
    assert np.mean(covered) >= 0.9


def test_the_share_of_pairs_is_mann_and_whitneys():
    people = example("Howell1")
    fit = bfa.regress(people, "height", ["male"], categorical=["male"])
    women, men = (people["height"][people["male"] == sex] for sex in (0, 1))
    expected = stats.mannwhitneyu(women, men).statistic / len(women) / len(men)
    assert contrast(fit, "male", ["0"], ["1"]).share_of_pairs_higher == pytest.approx(expected)
