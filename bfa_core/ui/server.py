"""What the server does apart from drawing pages."""

import gc
import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    threading.Thread(target=_load_libraries, daemon=True).start()
    yield


def _load_libraries() -> None:
    """Import while the browser is still loading the page, rather than after it asks for a result."""
    importlib.import_module("bfa_core.ui.frame")
    # Streamlit collects garbage after every run. It need not search the libraries each time.
    gc.freeze()


def show_unexpected_error(error: Exception) -> bool:
    """Streamlit has already written the traceback to the terminal."""
    st.error(
        "Something went wrong in the dashboard itself. Your data and settings are kept: change the last "
        "setting or open another page. The terminal that runs the dashboard has the details."
    )
    return True
