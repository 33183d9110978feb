"""Single downloads: a table, the draws, and the script with its data."""

import io
import zipfile
from collections.abc import Mapping

import pandas as pd

from bfa_core.fits.causal.fit import DagFit
from bfa_core.fits.fit import Fit
from bfa_core.intake import to_csv

MODEL_DATA = "model_data.csv"


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def script_bundle(fit: Fit | DagFit, prepared: pd.DataFrame) -> bytes:
    members: dict[str, str | bytes] = {"analysis.py": fit.script(MODEL_DATA), MODEL_DATA: to_csv(fit.data)}
    return zipped(members | {"prepared_data.csv": to_csv(prepared)})


def draws_netcdf(fit: Fit | DagFit) -> bytes:
    """For `arviz.from_netcdf`."""
    return bytes(fit.to_arviz().to_netcdf(engine="h5netcdf"))


def table_csv(shown: pd.DataFrame) -> bytes:
    """A table as displayed, but with each column of typeset numbers turned back into numbers."""
    columns = {}
    for position, (name, cells) in enumerate(shown.items()):
        numbers = pd.to_numeric(cells.astype(str).str.replace("−", "-").str.replace(",", ""), errors="coerce")
        # The first column holds names, which stay as written even where they look like numbers.
        is_label = position == 0 or name in ("First", "Second")
        columns[name] = numbers if not is_label and numbers.notna().all() else cells
    return to_csv(pd.DataFrame(columns))
