import numpy as np
import pandas as pd
import pytest

import bfa_core as bfa
from bfa_core.work.time_left import Pace, time_left


def test_steady_work_is_foreseen_exactly_once_its_pace_is_known():
    pace = Pace(started=100)
    pace.note(0.02, 100.5)
    assert pace.seconds_left(100.5) is None
    pace.note(0.2, 105)
    assert pace.seconds_left(105) == pytest.approx(20)


def test_a_second_attempt_is_timed_afresh_but_a_small_step_back_is_ignored():
    pace = Pace(started=0)
    pace.note(0.9, 9)
    pace.note(0.85, 9)
    assert pace.seconds_left(9) == pytest.approx(1)
    pace.note(0, 10)
    assert pace.seconds_left(10.5) is None
    pace.note(0.1, 13)
    assert pace.seconds_left(13) == pytest.approx(27)


@pytest.mark.parametrize(
    ("seconds", "told"),
    [(0.2, "1 s"), (7.4, "7 s"), (21, "20 s"), (58, "1 min"), (500, "8 min"), (7000, "2 hours")],
)
def test_the_time_left_is_rounded(seconds, told):
    assert time_left(seconds) == f"about {told} left"


@pytest.mark.parametrize(("family", "clusters"), [("robust", []), ("normal", ["unit"]), ("binary", ["unit"])])
def test_a_fit_reports_shares_of_the_whole_and_not_of_each_stage(family, clusters):
    rng, shares = np.random.default_rng(0), []
    unit = np.arange(600) % 30
    y = rng.standard_normal(30)[unit] + rng.standard_t(4, 600)
    frame = pd.DataFrame({"unit": unit, "y": 1 * (y > 0) if family == "binary" else y})
    bfa.regress(frame, "y", [], family, clusters=clusters, progress=lambda share, _: shares.append(share))
    assert (np.maximum.accumulate(shares) - shares).max() < 0.05
    assert len(shares) > 5 and shares[0] < 0.1 and 0.7 < shares[-1] <= 1
