"""A real HTML table that updates in place, with buttons to copy it and to download it.

`st.dataframe` paints on a canvas, which is slow, squeezes columns and does not paste as a table.
"""

from bfa_core.export.files import table_csv
from bfa_core.export.word import table_docx
from bfa_core.ui.components.download import offer, small_button
from bfa_core.ui.components.mounting import mount
from bfa_core.views.parts import Table
from bfa_core.views.typesetting import typeset

_HTML = (
    '<div class="table"><div tabindex="0" role="region"><table><thead></thead><tbody></tbody></table></div>'
    '<p></p><div class="download">'
    + small_button("Copy table", "content_copy", "Paste it into Word or a spreadsheet")
    + small_button("Word", "download", "Download as a Word document")
    + small_button("CSV", "download", "Download the numbers")
    + '<small role="alert"></small></div></div>'
)


def table(part: Table, key: str) -> None:
    shown, numbers = typeset(part), part.numbers or (lambda: part.frame)
    files = [
        offer(f"{key}:docx", lambda: table_docx(shown), "table.docx"),
        offer(f"{key}:csv", lambda: table_csv(numbers()), "table.csv"),
    ]
    mount(
        "table",
        key,
        _HTML,
        scripts=("fetching.js", "clipboard.js", "table.js"),
        data={**shown, "files": files},
    )
