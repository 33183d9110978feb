import time

import requests

from tests.driver import BFA, arrive, served, upload

CONTENT = b"x,y\n1,2\n2,1\n3,5\n4,4\n"


def test_an_upload_is_for_its_visitor_alone_and_is_released_when_they_leave(browser):
    with served([*BFA, "--server.disconnectedSessionTTL", "1"]) as address:
        page = browser.new_page()
        page.goto(f"{address}/correlation")
        with arrive(page).expect_request("**/handover/*") as asked:
            upload(page, "mine.csv", CONTENT)
        url, visitor = asked.value.url, {"X-Visit": asked.value.headers["x-visit"]}
        assert requests.get(url, headers=visitor, timeout=10).content == CONTENT
        assert requests.get(url, timeout=10).status_code == 404
        assert "UploadedFileManager" not in requests.get(f"{address}/_stcore/metrics", timeout=10).text
        page.close()
        deadline = time.monotonic() + 30
        while (held := requests.get(url, headers=visitor, timeout=10).ok) and time.monotonic() < deadline:
            time.sleep(0.5)
        assert not held
