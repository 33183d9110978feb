"""Files on their way between one visitor's browser and their session: downloads, and the browser's copies.

Streamlit's own deferred downloads are deleted as soon as any visitor's page has run twice.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from bfa_core.errors import InputError

MAX_RECEIVED = 700 * 2**20  # a full list of data sets, or the largest file beside most of one
_PRIVATE = {"Cache-Control": "no-store", "Content-Encoding": "identity", "X-Content-Type-Options": "nosniff"}

type Build = Callable[[], str | bytes]


@dataclass(eq=False)
class Handover:
    token: str = field(default_factory=secrets.token_urlsafe)  # known only to this visitor's page
    offered: dict[str, Build] = field(default_factory=dict)
    offered_before: dict[str, Build] = field(default_factory=dict)
    received: dict[str, bytes] | None = field(default_factory=dict)  # None once nothing more is expected
    received_bytes: int = 0

    def start_page(self) -> None:
        """The last page's buttons stay on the screen while the next is drawn, so they still work."""
        self.offered_before, self.offered = self.offered, {}


_by_token: WeakValueDictionary[str, Handover] = WeakValueDictionary()


def handover() -> Handover:
    if "handover" not in st.session_state:
        st.session_state["handover"] = new = Handover()
        _by_token[new.token] = new
    return st.session_state["handover"]


def _gone() -> Response:
    return PlainTextResponse("The page has changed. Try again.", 404, _PRIVATE)


async def _send(request: Request) -> Response:
    visitor, name = _by_token.get(request.headers.get("X-Visit", "")), request.path_params["name"]
    build = visitor and (visitor.offered.get(name) or visitor.offered_before.get(name))
    if not build:
        return _gone()
    try:
        return Response(
            await run_in_threadpool(build), headers=_PRIVATE, media_type="application/octet-stream"
        )
    except InputError as error:
        return PlainTextResponse(str(error), 422, _PRIVATE)


async def _receive(request: Request) -> Response:
    visitor = _by_token.get(request.headers.get("X-Visit", ""))
    if not visitor or (received := visitor.received) is None:
        return _gone()
    chunks = []
    async for chunk in request.stream():
        visitor.received_bytes += len(chunk)
        if visitor.received_bytes > MAX_RECEIVED:
            return Response(status_code=413)
        chunks.append(chunk)
    received[request.path_params["name"]] = b"".join(chunks)
    return Response(status_code=204)


_PATH = "/{base:path}handover/{name}"
ROUTES = [Route(_PATH, _send, methods=["GET"]), Route(_PATH, _receive, methods=["PUT"])]
