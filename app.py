"""Navigation, and the frame around every page."""

import streamlit as st

from bfa_core.ui.chart import preload_charts
from bfa_core.ui.server import ROUTES, lifespan, show_unexpected_error


def main() -> None:
    st.set_page_config(page_icon="📈", layout="wide")
    page = st.navigation(
        [
            st.Page("pages/data.py", title="Data", icon=":material/table:"),
            st.Page(
                "pages/correlation.py", title="Correlation", icon=":material/scatter_plot:", default=True
            ),
            st.Page("pages/regression.py", title="Multiple Regression", icon=":material/stacked_line_chart:"),
            st.Page("pages/counterfactuals.py", title="Counterfactuals", icon=":material/account_tree:"),
            st.Page("pages/categorical.py", title="Categorical", icon=":material/bar_chart:"),
        ]
    )
    st.set_page_config(page_title=f"{page.title} · Bayesian dashboard")
    preload_charts()
    # Imported this late so that server and browser can load their libraries at the same time.
    from bfa_core.ui.frame import draw_frame

    draw_frame(page.title)
    page.run()


app = st.App(main, lifespan=lifespan, routes=ROUTES, on_script_error=show_unexpected_error)

if __name__ == "__main__":
    main()
