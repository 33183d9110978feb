"""Rules about who may know what, which an import checker cannot see."""

import ast

from bfa_core.models.families import FAMILIES
from tests.support import ROOT


def nodes(*folders):
    for path in (path for folder in folders for path in (ROOT / "bfa_core" / folder).rglob("*.py")):
        yield from ((path.name, node) for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def test_presentation_does_not_reach_into_a_fit_s_model():
    attributes = [
        (name, one.attr) for name, one in nodes("views", "plots", "export", "ui") if hasattr(one, "attr")
    ]
    assert attributes and not [pair for pair in attributes if pair[1] in ("spec", "sample")]


def test_no_code_asks_for_a_family_s_name():
    found = nodes("models", "inference", "fits", "views", "work", "plots", "export", "ui")
    about_families = [ast.unparse(one) for _, one in found if isinstance(one, ast.Compare)]
    about_families = [text for text in about_families if "family" in text.lower()]
    assert about_families and not [text for text in about_families for name in FAMILIES if repr(name) in text]
