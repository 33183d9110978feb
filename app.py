"""Navigation, and the frame around every page."""

import streamlit as st

from bfa_core.ui.components.chart import preload_charts
from bfa_core.ui.navigation import PAGES
from bfa_core.ui.server import ROUTES, is_loading, lifespan, show_unexpected_error, wait_for_libraries
from bfa_core.ui.start.welcome import NAME, show_while_loading


def main() -> None:
    # Before the navigation, which would otherwise fetch its page's icon from Google as the favicon.
    st.set_page_config(page_icon="📈", layout="wide")
    pages = {
        name: st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=name == "start")
        for name, (title, icon, _) in PAGES.items()
    }
    page = st.navigation(list(pages.values()))
    is_start = page.title == PAGES["start"].title
    st.set_page_config(page_title=NAME if is_start else f"{page.title} · {NAME}")
    if not is_start:
        preload_charts()
    elif is_loading() and not st.query_params:
        show_while_loading()
        wait_for_libraries()
        st.rerun()
    else:
        st.empty()  # so that the frame's elements have the same places on every page
    # Imported this late so that server and browser can load their libraries at the same time.
    wait_for_libraries()
    from bfa_core.ui.frame import draw_page

    draw_page(page, pages)
    if is_start:
        preload_charts()  # only now, since it keeps the browser busy for a moment


app = st.App(main, lifespan=lifespan, routes=ROUTES, on_script_error=show_unexpected_error)

if __name__ == "__main__":
    main()
