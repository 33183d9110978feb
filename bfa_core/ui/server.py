"""What the server does apart from drawing pages."""

import asyncio
import gc
import importlib
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit.runtime import Runtime
from streamlit.runtime.app_session import AppSession

from bfa_core.ui.components import handover


def _send_plotly(request: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    # Like Streamlit's own scripts it goes uncompressed: compressing takes longer than it saves.
    headers = {"Cache-Control": "max-age=31536000", "Content-Encoding": "identity"}
    return FileResponse(str(script), media_type="text/javascript", headers=headers)


ROUTES = [Route("/{base:path}plotly.min.js", _send_plotly), *handover.ROUTES]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    # Otherwise any upload over 1 MB would pass through a temporary file.
    MultiPartParser.spool_max_size = 2**20 * (st.get_option("server.maxUploadSize") + 1)
    _loader.start()
    sweeper = asyncio.create_task(_release_departed_visitors())
    yield
    sweeper.cancel()


async def _release_departed_visitors() -> None:
    """Streamlit keeps a closed session a while for a reconnect, but then leaves its memory to chance."""
    known: set[AppSession] = set()
    while True:
        await asyncio.sleep(max(0.2, st.get_option("server.disconnectedSessionTTL") / 8))
        # There is no public list of sessions. A browser test checks that this one still works.
        present = {info.session for info in Runtime.instance()._session_mgr.list_sessions()}
        for session in known - present:
            session.shutdown()
            session.session_state.clear()
        if known:
            gc.collect()
        known = present


def is_loading() -> bool:
    return _loader.is_alive()


def wait_for_libraries() -> None:
    if is_loading():
        _loader.join()


def _load_libraries() -> None:
    """Import while the browser is still loading the page, rather than after it asks for a result."""
    # Each visitor has a thread already. More for the linear algebra would only spin, at twice the cost.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    # ArviZ inspects the stack as it loads, which takes seconds at the end of a long chain of imports.
    importlib.import_module("arviz_stats")
    importlib.import_module("bfa_core.ui.frame")
    # A collection stops every visitor, and searching the libraries' objects would take most of it.
    gc.freeze()
    gc.enable()


_loader = threading.Thread(target=_load_libraries, daemon=True)


def show_unexpected_error(error: Exception) -> bool:
    """Streamlit has already written the traceback to the terminal."""
    st.error(
        "Something went wrong in the dashboard itself. Your data and settings are kept: change the last "
        "setting or open another page. The terminal that runs the dashboard has the details."
    )
    return True
