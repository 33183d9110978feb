import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from tests.support import example


def test_the_difference_agrees_with_fishers_test():
    groups = bfa.correlate_groups(
        example("digit_ratio_simulated"), "ratio_2d4d", "grip_kg", "sex", model="normal"
    )
    # Fisher's z for r = -0.3475 (n = 97) against -0.15 (n = 122) is -1.53, or 0.937 on one side.
    assert (groups.difference("male", "female") < 0).mean() == pytest.approx(0.937, abs=0.015)


def test_identical_groups_differ_by_an_uncertain_zero_and_a_tiny_group_is_explained():
    one = example("milk")[["mass", "perc.fat"]]
    parts = [one.assign(g=1.0), one.assign(g=2.0), one.head(2).assign(g=3.0), one.head(4).assign(g=np.nan)]
    groups = bfa.correlate_groups(pd.concat(parts), "mass", "perc.fat", "g")
    difference = groups.difference(1, 2)
    assert np.median(difference) == pytest.approx(0, abs=0.02)
    assert difference.std() == pytest.approx(np.sqrt(2) * groups.fits["1"].draws["rho"].std(), rel=0.06)
    assert "no value of “g” were left out: 4" in groups.notices[0]
    assert "“3” was left out. At least 3 complete rows" in groups.notices[1]


def test_an_id_is_refused_as_a_group():
    with pytest.raises(bfa.InputError, match="29 different values"):
        bfa.correlate_groups(example("milk"), "mass", "perc.fat", "species")
