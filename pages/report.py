"""Several analyses, collected into one document."""

import streamlit as st

from bfa_core.export.document import collection_html
from bfa_core.ui.collecting import arranging
from bfa_core.ui.collecting.results import show_result
from bfa_core.ui.components.download import download
from bfa_core.ui.session import desk


def page() -> None:
    shelf = desk().shelf
    report = shelf.report
    if not report.entries:
        st.info(
            "Nothing is here yet. Click **Add to report** below any answer, on any of your data. Each one "
            "is kept as it was, and here you can arrange them, add notes and download one document."
        )
        arranging.offer_undo("report")
        return
    arranging.describe(report, "Introduction")
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download the report", lambda: collection_html(shelf.report), "report.html", kind="primary")
        st.caption(
            "One file that opens offline, prints to PDF, and can be copied into Word. To carry on another "
            "day, use Save analysis."
        )
        st.button("Remove all", on_click=shelf.discard, args=(report.id,), type="tertiary")
    arranging.list_entries(report, "Your notes", show_result)


page()
