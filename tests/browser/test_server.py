import re
import time
import urllib.request

from tests.driver import BFA, served, settle, upload


def bytes_held(address):
    with urllib.request.urlopen(f"{address}/_stcore/metrics") as response:
        metrics = response.read().decode()
    return sum(map(int, re.findall(r'cache_type="UploadedFileManager".*} (\d+)', metrics)))


def test_an_upload_is_released_when_its_visitor_leaves(dashboard):
    browser, _ = dashboard
    content = b"x,y\n1,2\n2,1\n3,5\n4,4\n"
    with served([*BFA, "--server.disconnectedSessionTTL", "1"]) as address:
        page = browser.new_page()
        page.goto(address)
        settle(page)
        upload(page, "mine.csv", content)
        assert bytes_held(address) == len(content)
        page.close()
        deadline = time.monotonic() + 30
        while bytes_held(address) and time.monotonic() < deadline:
            time.sleep(0.5)
        assert bytes_held(address) == 0
