"""A date is analysed as a number of days."""

import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa

RNG = np.random.default_rng(3)
DAYS = RNG.permutation(400)[:60].astype(float)
DAYS[5] = np.nan
FRAME = pd.DataFrame({"when": DAYS, "y": 0.02 * DAYS + RNG.normal(size=60), "z": RNG.normal(size=60)})
DATES = pd.Series(np.datetime64("2024-01-31") + DAYS.astype("timedelta64[D]"))
FORMS = {
    "seconds": DATES.astype("datetime64[s]"),
    "nanoseconds": DATES.astype("datetime64[ns]"),
    "zone": DATES.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "arrow": DATES.astype("timestamp[s][pyarrow]"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_slope_of_a_date_is_per_day(form):
    frames = FRAME.assign(when=FORMS[form]), FRAME
    dated, counted = (bfa.regress(frame, "y", ["when"], time="when") for frame in frames)
    np.testing.assert_allclose(dated.slope("when"), counted.slope("when"), rtol=1e-6)


def test_a_date_correlates_like_its_days():
    dated, counted = (bfa.correlate(frame, "when", "y") for frame in (FRAME.assign(when=DATES), FRAME))
    np.testing.assert_allclose(dated.draws["rho"], counted.draws["rho"], atol=1e-4)


def test_a_correlation_adjusts_for_a_date_as_for_its_days():
    dated, counted = (
        bfa.correlate_matrix(frame, ["z", "y"], given=["when"]).cells["z", "y"].rho
        for frame in (FRAME.assign(when=DATES), FRAME)
    )
    np.testing.assert_allclose(dated, counted, atol=1e-4)
