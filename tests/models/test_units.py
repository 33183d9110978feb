"""Finding the columns that name units."""

import numpy as np
import pandas as pd
import pytest

from bfa_core.models.units import plain_units, possible_units

CODES = np.repeat(np.arange(1, 13), 4)
WORDS = np.array(["ash", "beech", "cedar", "elm", "fir", "oak"])[CODES % 6]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, CODES) for name in ("subject", "participant_id", "School", "ID", "SubjectID", "patientid")),
        *((name, CODES * 1.0) for name in ("Patient no.", "id_mouse", "plot")),
        ("who", [f"S{code:02}" for code in CODES]),
        ("who", pd.Categorical([f"{'MF'[code % 2]}{code}" for code in CODES])),
        ("School", WORDS),
        ("site", np.array(list("ABC"))[CODES % 3]),
    ],
)
def test_a_plain_unit_is_found(name, values):
    frame = pd.DataFrame({name: values})
    assert plain_units(frame) == [name]
    assert plain_units(frame, exclude=[name]) == []


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, WORDS) for name in ("species", "sex", "school_type", "species_id")),
        *((name, CODES) for name in ("age", "treatment_id", "household size", "Week")),
        ("subject", np.arange(48)),
        ("subject", CODES + 0.5),
        ("patient", np.array(["yes", "no"])[CODES % 2]),
        ("school", np.array(["state", "private", "church"])[CODES % 3]),
        ("visit", [f"V{code}" for code in CODES]),
        ("subject", [[code] for code in CODES]),
        ("subject", [None] * 48),
        ("stress", np.random.default_rng(0).integers(1, 8, 48)),
        ("item1", np.random.default_rng(0).integers(1, 8, 48)),
        ("years at school", np.random.default_rng(0).integers(8, 16, 48)),
    ],
)
def test_a_measurement_or_a_label_that_does_not_repeat_is_no_unit(name, values):
    frame = pd.DataFrame({name: values})
    assert plain_units(frame) == possible_units(frame) == []


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("stand", WORDS),
        ("g", CODES),
        ("country", np.random.default_rng(0).integers(1, 8, 48)),
        ("when", [f"Week {code}" for code in CODES]),
        ("subject", np.where(CODES > 8, np.nan, CODES)),
    ],
)
def test_a_column_that_only_might_be_a_unit_is_not_plain(name, values):
    frame = pd.DataFrame({name: values})
    assert (plain_units(frame), possible_units(frame)) == ([], [name])
