"""Figures are worked out in days since 1970. On an axis of dates, those become dates for Plotly."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bfa_core.days import FIRST_DAY, LAST_DAY

_DAY = 86_400_000  # milliseconds


def as_dates(days: ArrayLike) -> list[str | None]:
    """As text, since Plotly would shift a number by the browser's time zone."""
    values = np.array(days, dtype=float).clip(FIRST_DAY, LAST_DAY)
    texts = np.datetime_as_string(np.rint(np.nan_to_num(values) * _DAY).astype("datetime64[ms]"))
    return [
        None if is_gap else text.removesuffix(".000").removesuffix("T00:00:00")
        for text, is_gap in zip(texts.tolist(), np.isnan(values), strict=True)
    ]


def with_dates(plot: dict[str, Any], axis_key: str) -> dict[str, Any]:
    """For everything that is placed along one axis, such as "xaxis" or "yaxis2"."""
    side, name = axis_key[0], axis_key.replace("axis", "")

    def placed(item: dict[str, Any]) -> dict[str, Any]:
        keys = [key for key in (side, f"{side}0", f"{side}1") if key in item]
        if item.get(f"{side}ref", side) != name:
            return item
        return item | dict(zip(keys, as_dates([item[key] for key in keys]), strict=True))

    def dated(trace: dict[str, Any]) -> dict[str, Any]:
        if trace.get(f"{side}axis", side) != name:
            return trace
        changed: dict[str, Any] = {side: as_dates(trace[side])}
        if hover := trace.get("hovertemplate"):
            changed["hovertemplate"] = hover.replace(f"%{{{side}:.5~g}}", f"%{{{side}}}")
        return trace | changed

    layout = dict(plot["layout"])
    if "range" in (axis := layout[axis_key]):
        layout[axis_key] = axis | {"range": as_dates(axis["range"])}
    layout |= {kind: list(map(placed, layout[kind])) for kind in ("shapes", "annotations") if kind in layout}
    return {"data": list(map(dated, plot["data"])), "layout": layout}
