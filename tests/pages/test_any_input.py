"""Generated tables, names, DAG text and links end in a result or a message on every page, never a crash."""

from itertools import chain

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pages.app_driver import App
from tests.support import AWKWARD_NAMES, MAKERS, quick

PAGES = ["start", "data", "correlation", "regression", "counterfactuals", "categorical"]


@settings(quick, max_examples=12)
@given(st.integers(0, 10_000), st.sampled_from([1, 3, 5, 12, 60]), st.integers(1, 5))
def test_any_table_on_every_tab_of_every_page(seed, rows, width):
    rng = np.random.default_rng(seed)
    names = rng.permutation(AWKWARD_NAMES)[:width]
    app = App().upload(pd.DataFrame({name: MAKERS[rng.integers(len(MAKERS))](rng, rows) for name in names}))
    arrows = "; ".join(
        f'"{a}" {rng.choice(["->", "->", "<->"])} "{b}"'
        for i, a in enumerate(names)
        for b in names[i + 1 :]
        if rng.random() < 0.6
    )
    family = str(rng.choice(["normal", "robust", "binary", "count"]))
    app.workspace.settings.restore(
        {"counterfactuals.dag": arrows} | {f"column.family.{name}": family for name in names}
    )
    app.workspace.settings.restore({"start.outcome": str(names[0]), "start.causes": names[1:3].tolist()})
    for page in PAGES:
        for _ in chain([""], app.open(page).each_view()):
            words = app.text.split()
            assert words
            assert not {"nan", "inf", "−inf"} & {word.strip("().,;") for word in words}
