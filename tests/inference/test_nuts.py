import numpy as np
import pandas as pd
import psutil
import pytest

import bfa_core as bfa
from bfa_core.inference.nuts.client import NutsJob, SamplerDied, nuts_sample
from bfa_core.inference.posterior import COMPILING, no_progress
from bfa_core.models.source import Source
from tests.driver import samplers

LARGE = pd.DataFrame(np.random.default_rng(0).standard_t(5, (50_000, 2)), columns=["x", "y"])
SMALL = LARGE[:40]
pytestmark = pytest.mark.slow


class Stop(Exception):
    pass


def fit(frame, progress=no_progress):
    return bfa.correlate(frame, "x", "y", engine="nuts", progress=progress)


def while_sampling(act):
    return lambda share, doing: doing == COMPILING or act()


def own_samplers():
    return samplers(psutil.Process())


def stop():
    raise Stop


def test_a_cancelled_job_leaves_its_compiled_model_and_nothing_else_for_the_next():
    before, processes = fit(SMALL), own_samplers()
    with pytest.raises(Stop):
        fit(LARGE, while_sampling(stop))
    assert fit(SMALL).draws.equals(before.draws)
    assert processes and own_samplers() == processes


def test_a_killed_sampler_gives_no_result_and_the_next_job_starts_afresh():
    def kill():
        for process in own_samplers():
            process.kill()

    before = fit(SMALL)
    with pytest.raises(SamplerDied, match="stopped before it had finished"):
        fit(LARGE, while_sampling(kill))
    assert fit(SMALL).draws.equals(before.draws)


def test_a_fault_in_the_sampler_arrives_with_its_cause():
    with pytest.raises(RuntimeError, match="name 'undefined' is not defined"):
        nuts_sample(NutsJob(Source({}, [("undefined", "")]), ["rho"], seed=0), no_progress)
