import os
import re

import pytest
from playwright.sync_api import expect

from tests.driver import BFA, arrive, find_browser, launched, served

expect.set_options(timeout=30_000)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox_too"):
        metafunc.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="module")
def browser(request):
    kind = getattr(request, "param", "chromium")
    if not find_browser(kind):
        reason = f"No {kind} was found. Install it, or set {kind.upper()} to its path."
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with launched(kind) as started:
        yield started


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    with served(BFA, cwd=tmp_path_factory.mktemp("elsewhere")) as started:
        yield started


@pytest.fixture
def visit(browser, address):
    """Opens the dashboard as a new visitor, or in a new tab `beside` an open one. Start is the path "".

    No visit may ask anything of another machine, or crash.
    """
    contexts, requests, crashes = [], [], []

    def open_page(path="correlation", script="", beside=None, at=address):
        if not beside:
            contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}))
        page = (beside or contexts[-1]).new_page()
        page.add_init_script(script)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: crashes.append(error))
        page.goto(f"{at}/{path}")
        return arrive(page)

    yield open_page
    for context in contexts:
        context.close()
    assert not [url for url in requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))]
    assert not crashes
