import os

import pytest
from playwright.sync_api import expect

from tests.driver import BFA, chromium, find_chromium, served, settle

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    if not find_chromium():
        reason = "No Chromium was found. Install it, or set CHROMIUM to a browser's path."
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with served(BFA, cwd=tmp_path_factory.mktemp("elsewhere")) as address, chromium() as browser:
        yield browser, address


@pytest.fixture
def visit(dashboard):
    """Opens the dashboard as a new visitor. No visit may ask anything of another server, or crash."""
    browser, address = dashboard
    pages, requests, crashes = [], [], []

    def open_page(path="", script=""):
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        pages.append(page)
        page.add_init_script(script)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", crashes.append)
        page.goto(f"{address}/{path}")
        page.wait_for_selector("h1")
        settle(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not [url for url in requests if not url.startswith((address, "blob:", "data:"))]
    assert not crashes
