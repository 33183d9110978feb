"""How large a table may be."""

from bfa_core.errors import InputError

MEGABYTE = 2**20
MAX_BYTES = 200 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
# Titles, headers and notes come on top of the rows of data.
SPARE_ROWS = 1_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES // MEGABYTE} MB. "
            "Save only the rows and columns that you need."
        )


def check_shape(rows: int, columns: int, *, spare_rows: int = 0) -> None:
    if columns > MAX_COLUMNS:
        excess = f"{MAX_COLUMNS:,} columns"
    elif rows - spare_rows > MAX_ROWS:
        excess = f"{MAX_ROWS:,} rows"
    elif (rows - spare_rows) * columns > MAX_CELLS:
        excess = f"{MAX_CELLS:,} cells"
    else:
        return
    raise InputError(f"The table is over the limit of {excess}. Save only the part that you need.")
