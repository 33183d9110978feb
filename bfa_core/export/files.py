"""Single downloads: a table, the draws, and the script with its data."""

import io
import zipfile
from collections.abc import Mapping
from numbers import Real

import pandas as pd

from bfa_core.fits.causal.fit import DagFit
from bfa_core.fits.fit import Fit
from bfa_core.intake import to_csv
from bfa_core.views.numbers import Typeset

MODEL_DATA = "model_data.csv"


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def script_bundle(script: str, model_data: pd.DataFrame, prepared: pd.DataFrame) -> bytes:
    return zipped(
        {"analysis.py": script, MODEL_DATA: to_csv(model_data), "prepared_data.csv": to_csv(prepared)}
    )


def draws_netcdf(fit: Fit | DagFit) -> bytes:
    """For `arviz.from_netcdf`."""
    return bytes(fit.to_arviz().to_netcdf(engine="h5netcdf"))


def table_csv(shown: pd.DataFrame) -> bytes:
    """A table as displayed, but with each column of typeset numbers as the numbers themselves."""
    columns = {}
    for name, cells in shown.items():
        numbers = [cell.value if isinstance(cell, Typeset) else cell for cell in cells]
        texts = ["" if pd.isna(cell) else str(cell) for cell in cells]
        columns[name] = numbers if all(isinstance(one, Real) for one in numbers) else texts
    return to_csv(pd.DataFrame(columns))
