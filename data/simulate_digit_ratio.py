"""Write digit_ratio_simulated.csv. No row in it is a real person.

The men's sample size and correlation are those in Bååth's article (n = 97, r = -0.3475), so the
classical test can be checked against it. Everything else is merely plausible.
"""

from pathlib import Path

import numpy as np
import pandas as pd

# sex, rows, sample correlation, (mean, SD) of the ratio, (mean, SD) of grip in kg
GROUPS = [
    ("male", 97, -0.34749, (0.955, 0.034), (42.0, 9.0)),
    ("female", 122, -0.15, (0.975, 0.035), (22.0, 6.0)),
]

rng = np.random.default_rng(2012)
parts = []
for sex, n, r, ratio, grip in GROUPS:
    noise = rng.standard_normal((n, 2))
    # Orthonormal columns make the sample correlation exactly r.
    u, v = np.linalg.qr(noise - noise.mean(axis=0))[0].T * np.sqrt(n - 1)
    w = r * u + np.sqrt(1 - r**2) * v
    columns = {"ratio_2d4d": (ratio[0] + ratio[1] * u).round(5), "grip_kg": (grip[0] + grip[1] * w).round(3)}
    parts.append(pd.DataFrame({**columns, "sex": sex}))
pd.concat(parts).to_csv(Path(__file__).with_name("digit_ratio_simulated.csv"), index=False)
