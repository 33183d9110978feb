"""The manual's examples run."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_api_examples_run_in_order(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    blocks = list(re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    assert blocks
    names = {}
    for block in blocks:
        # The padding makes a traceback name the line of the page.
        padding = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(padding + block[1], "docs/api.md", "exec"), names)
