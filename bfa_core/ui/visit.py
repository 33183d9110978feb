"""A visit's beginning and its continuity: the link, the browser's copy of the work, and the connection."""

import secrets
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import streamlit as st

from bfa_core.errors import InputError
from bfa_core.export import reopening
from bfa_core.export.saved import Collected
from bfa_core.ui import unused
from bfa_core.ui.collecting import carrying
from bfa_core.ui.components.handover import handover
from bfa_core.ui.components.mounting import mount
from bfa_core.ui.long_work import reserve_progress_bar
from bfa_core.ui.session import desk, notes
from bfa_core.wording import quoted
from bfa_core.work.declared import INTERVAL_KIND, INTERVAL_MASS, PAGES
from bfa_core.work.desk import Desk
from bfa_core.work.setting import Settings

_COOKIE = "bfa_work"
_EXPIRED = (
    "This tab was left or closed over ten minutes ago, so its work was removed, in case the computer is "
    "shared. To keep work for longer, use Save analysis or “Keep or forget my data”."
)
_KEEPER = "vault.js", "keeper.js"
_SWITCH = '<div class="keeping"><label><input type="checkbox">Keep on this computer</label></div>'
_STATUS = '<div class="kept"><small role="status"></small></div>'


def begin(page: str) -> bool:
    """Whether the page can be drawn. If not, the browser is about to send the work that it holds."""
    state = st.session_state
    handover().start_page()
    unused.start_afresh()
    reserve_progress_bar()
    state["page"] = page
    mount("connection", "", data={"run": secrets.token_hex(4)}, on_back_change=lambda: None)
    with st.container():
        if "browser's copy" in state and not state.get("restored"):
            with st.spinner("Bringing back your work…"):
                _restore(state["browser's copy"], page)
        waiting = "desk" not in state and st.context.cookies.get(_COOKIE) == "1"
        if waiting:
            st.caption("Bringing back your work…")
        elif "desk" not in state:
            _follow_link(desk(), page)
    return not waiting


def _linked_page(page: str) -> str:
    """Start has no links of its own. One to the root is from a release that had Correlation there."""
    return "correlation" if page == "start" else page


def _follow_link(into: Desk, page: str) -> None:
    try:
        if opened := reopening.from_link(st.query_params.to_dict(), _linked_page(page)):
            into.add(opened.workspace)
            into.next_page = _linked_page(page) if page == "start" else None
            notes().extend(opened.notes)
    except InputError as error:
        notes().append(str(error))


def _restore(sent: Mapping[str, Any], page: str) -> None:
    restored, was = Desk(), sent.get("desk") or {}
    notes()[:] = [_EXPIRED] if sent.get("expired") else []
    for key, copy in sent.get("copies", {}).items():
        try:
            if "files" in copy:
                carrying.restore(restored.shelf, key, copy, handover().received or {})
                continue
            opened = reopening.from_copy(copy, handover().received or {})
        except InputError as error:
            notes().append(f"{quoted(copy['title'])} could not be brought back. {error}")
            if set(copy.get("files") or [copy["document"]["digest"]]) & set(sent["missing"]):
                restored.removed.append(key)
        else:
            restored.put(key, opened.workspace)
            notes().extend(opened.notes)
    usual = Settings()
    usual.restore(was.get("usual", {}))
    restored.usual = {one: usual[one] for one in (INTERVAL_MASS, INTERVAL_KIND) if one in usual}
    for key in (was.get("last own"), was.get("in use")):
        restored.switch_to(str(key))
    carrying.resume(restored, was)
    if not sent.get("ownAddress"):
        _follow_link(restored, page)
    if sent.get("resumes") and page == "start" and not restored.next_page and was.get("page") in PAGES:
        restored.next_page = was["page"]
    # Anything that was uploaded while the copy was on its way.
    for workspace in desk().own.values():
        restored.add(workspace)
    notes().extend(carrying.take(restored, Collected(desk().shelf.kept, desk().shelf.files))[1])
    st.session_state.update({"desk": restored, "restored": True})
    del st.session_state["browser's copy"]
    handover().received = None


def keep_copy(key: str, waiting: bool = False, to_top: bool = False) -> None:
    """Bring the browser's copy and the address up to date. Call it before any long work."""
    state, visitor = st.session_state, handover()
    state["copies sent"] = count = state.get("copies sent", 0) + 1
    data = {"visit": visitor.token, "count": count, "isFrame": key == "frame", "waiting": waiting}
    data |= {"restored": state.get("restored"), "forgotten": state.get("forgotten"), "toTop": to_top}
    if not waiting:
        data |= _copy_of(desk())
        visitor.offered |= carrying.offered(desk())

    def received() -> None:
        if not state.get("restored"):
            state["browser's copy"] = state[sender]["copy"]

    def forked() -> None:
        desk().fork(state[sender]["fork"])

    sender = mount("keeper", key, scripts=_KEEPER, data=data, on_copy_change=received, on_fork_change=forked)


def _copy_of(desk: Desk) -> dict[str, Any]:
    # For someone who has only looked at examples, the address is enough.
    workspaces = desk.workspaces if desk.kept or desk.shelf.kept else {}
    usual = {setting.name: value for setting, value in desk.usual.items()}
    return {
        "query": "" if st.session_state["page"] == "start" else reopening.to_link(desk.current),
        "copies": {key: reopening.to_copy(workspace) for key, workspace in workspaces.items()}
        | carrying.copies(desk.shelf),
        "removed": [*desk.removed, *desk.shelf.dropped, desk.shelf.report.id],
        "desk": {
            "in use": desk.in_use,
            "last own": desk.last_own,
            "usual": usual,
            "page": st.session_state["page"],
            **{name: getattr(desk, name) for name in carrying.UNDER_WAY},
        },
    }


def keep_switch() -> None:
    """It belongs to the browser, so the server never learns its state."""
    mount("switch", "", _SWITCH, scripts=_KEEPER, data={"isSwitch": True})


def keep_status() -> None:
    """Where the browser says that it cannot keep the work."""
    mount("status", "", _STATUS, scripts=_KEEPER, data={"isStatus": True})


def forget() -> None:
    """Everything of the visitor's, on the server and in this browser."""
    st.session_state.clear()
    st.session_state.update({"desk": Desk(), "restored": True, "forgotten": True})
    handover().received = None


def live[**P](draw: Callable[P, None]) -> Callable[P, None]:
    """A part of a page that redraws alone when its own controls change."""

    @st.fragment
    @wraps(draw)
    def fragment(*args: P.args, **kwargs: P.kwargs) -> None:
        unused.start_afresh()
        reserve_progress_bar()
        keep_copy(draw.__name__)
        draw(*args, **kwargs)
        unused.say_unused()

    def part(*args: P.args, **kwargs: P.kwargs) -> None:
        unused.say_unused()
        fragment(*args, **kwargs)

    return part
