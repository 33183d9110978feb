"""Start a dashboard and a browser to look at it. Shared by the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

BFA = [shutil.which("bfa", path=Path(sys.executable).parent)]
DOWNLOADS = tempfile.TemporaryDirectory()
UNDER_INTERVALS = ("Credible interval", "Kind of interval")
UNDER_OPTIONS = ("Family", "Model", "Engine")
BROWSERS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome", "chrome"),
    "firefox": ("firefox-esr", "firefox"),
}


def find_browser(kind):
    return os.environ.get(kind.upper()) or next(filter(None, map(shutil.which, BROWSERS[kind])), None)


@contextmanager
def launched(kind="chromium"):
    options = (
        {"channel": "moz-firefox"} if kind == "firefox" else {"args": ["--disable-background-networking"]}
    )
    with sync_playwright() as playwright:
        browser = getattr(playwright, kind).launch(
            executable_path=find_browser(kind), downloads_path=DOWNLOADS.name, **options
        )
        yield browser
        browser.close()


@contextmanager
def served(command, cwd=None, port=None):
    """Yields the address as soon as the server answers."""
    if port is None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    options = ["--server.port", str(port), "--server.headless", "true", "--logger.level", "warning"]
    process = subprocess.Popen([*command, *options], cwd=cwd, stdout=subprocess.DEVNULL)
    address = f"http://127.0.0.1:{port}"
    try:
        _wait_for(address, process)
        yield address
    finally:
        process.kill()
        process.wait()


def _wait_for(address, process):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        try:
            urllib.request.urlopen(f"{address}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.01)
    raise RuntimeError("The server did not start.")


def samplers(parent):
    """The NUTS processes that this process has started."""
    alive = [child for child in parent.children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "bfa_core.inference.nuts.process" in child.cmdline()]


def server_at(address):
    return next(child for child in psutil.Process().children() if address.split(":")[-1] in child.cmdline())


def settle(page):
    """Wait until the page has stopped running."""
    page.wait_for_timeout(300)
    page.wait_for_selector("[data-test-script-state=notRunning]", timeout=120_000)
    page.wait_for_timeout(200)


def arrive(page):
    """Wait for a page that has just been opened or reloaded."""
    page.wait_for_selector("h1", timeout=120_000)
    settle(page)
    return page


def headline(page):
    return page.locator("[class*=st-key-headline]").first


def download(page, button):
    with page.expect_download() as started:
        button.first.click()
    return started.value


def saved_file(page):
    button = page.get_by_role("button", name="Save analysis")
    if page.context.browser.browser_type.name != "firefox":
        return download(page, button).path().read_bytes()
    # Playwright does not report Firefox's downloads, so look for the file.
    button.click()
    for _ in range(300):
        for file in filter(zipfile.is_zipfile, Path(DOWNLOADS.name).glob("*.bfa")):
            content = file.read_bytes()
            file.unlink()
            return content
        page.wait_for_timeout(100)
    raise TimeoutError("Nothing was downloaded.")


def upload(page, name, content, shown_as=None):
    # From a file, because Playwright is very slow to pass a large buffer.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        page.locator("input[type=file]").set_input_files(path)
        page.get_by_test_id("stMain").get_by_text(shown_as or name).first.wait_for(timeout=120_000)
        # On Start, the uploader itself shows the name while the file is on its way.
        page.get_by_test_id("stFileUploader").get_by_text(name).wait_for(state="detached", timeout=120_000)
    settle(page)


def pick(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    if label in UNDER_OPTIONS and not box.count():
        page.get_by_role("button", name="Options").first.click()
    if label in UNDER_INTERVALS and not box.count():
        page.get_by_role("button", name="Intervals:").click()
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    page.keyboard.press("Escape")
    if label in (*UNDER_OPTIONS, *UNDER_INTERVALS):
        page.keyboard.press("Escape")
    settle(page)


def keep_on_this_computer(page):
    page.get_by_role("button", name="Keep or forget my data").click()
    page.get_by_label("Keep on this computer").check()
    page.keyboard.press("Escape")


def forget_everything(page):
    page.get_by_role("button", name="Keep or forget my data").click()
    page.get_by_role("button", name="Forget everything").click()


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    settle(page)


def views_in_tab(page):
    return page.locator("[class*=st-key-widget-][class*=-tab-view-]").get_by_role("radio")


def open_view(page, tab, view=None):
    page.get_by_role("tab", name=tab, exact=True).click()
    settle(page)
    if view:
        views_in_tab(page).filter(has_text=view).click()
        settle(page)


def type_dag(page, text):
    page.get_by_role("button", name="As text").first.click()
    page.get_by_label("The DAG, in dagitty's syntax", exact=True).fill(text)
    page.get_by_role("button", name="Apply").click()
    settle(page)
    page.keyboard.press("Escape")


def node(page, name):
    return page.locator(".canvas .node").filter(has=page.get_by_text(name, exact=True))


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def hold_over(page, name, point):
    """Drag a variable of the canvas to a point, and do not let go."""
    page.mouse.move(*centre(node(page, name)))
    page.mouse.down()
    page.mouse.move(*point, steps=4)
