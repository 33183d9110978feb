"""Navigation, and the frame around every page."""

import streamlit as st

from bfa_core.ui.components.chart import preload_charts
from bfa_core.ui.server import ROUTES, lifespan, show_unexpected_error

PAGES = {
    "start": ("Start", "home"),
    "data": ("Data", "table"),
    "correlation": ("Correlation", "scatter_plot"),
    "regression": ("Multiple Regression", "stacked_line_chart"),
    "counterfactuals": ("Counterfactuals", "account_tree"),
    "categorical": ("Categorical", "bar_chart"),
    "report": ("Report", "description"),
    "lessons": ("Lessons", "school"),
}


def main() -> None:
    # Before the navigation, which would otherwise fetch its page's icon from Google as the favicon.
    st.set_page_config(page_icon="📈", layout="wide")
    pages = {
        name: st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=name == "start")
        for name, (title, icon) in PAGES.items()
    }
    page = st.navigation(list(pages.values()))
    st.set_page_config(page_title=f"{page.title} · Bayesian dashboard")
    preload_charts()
    # Imported this late so that server and browser can load their libraries at the same time.
    from bfa_core.ui.frame import draw_page

    draw_page(page, pages)


app = st.App(main, lifespan=lifespan, routes=ROUTES, on_script_error=show_unexpected_error)

if __name__ == "__main__":
    main()
