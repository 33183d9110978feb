"""Write revision_simulated.csv: made-up hours of revision and exam scores, with one typing slip."""

from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(5)
hours = np.abs(rng.normal(6, 2.2, 30)).round(1)
score = (40 + 3.5 * hours + rng.normal(0, 6, 30)).round()
# The slip: a low scorer's hours lose their decimal point.
hours[np.argsort(score)[3]] *= 10
frame = pd.DataFrame({"hours": hours.round(1), "score": score.astype(int)})
frame.to_csv(Path(__file__).with_name("revision_simulated.csv"), index=False)
