"""The launcher and the package agree on what they can run on."""

import runpy
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LAUNCHER = runpy.run_path(str(ROOT / "run.py"))
NO_LIBC = ("", "")


@pytest.mark.parametrize(
    ("built_for", "macos", "libc", "advice"),
    [
        ("win-amd64", "", NO_LIBC, ""),
        ("win-arm64", "", NO_LIBC, "64-bit"),
        ("win32", "", NO_LIBC, "64-bit"),
        ("macosx-10.9-universal2", "15.1.1", NO_LIBC, ""),
        ("macosx-10.9-x86_64", "10.16", NO_LIBC, ""),
        ("macosx-10.9-x86_64", "11.7", NO_LIBC, "macOS 12"),
        ("linux-aarch64", "", ("glibc", "2.28"), ""),
        ("linux-x86_64", "", ("glibc", "2.17"), "glibc 2.28"),
        ("linux-x86_64", "", NO_LIBC, "glibc 2.28"),
        ("linux-armv7l", "", ("glibc", "2.36"), "64-bit"),
    ],
)
def test_a_system_without_wheels_is_told_what_to_use(built_for, macos, libc, advice):
    told = LAUNCHER["obstacle"](built_for, macos, libc)
    assert advice in told if advice else told == ""


def test_the_range_of_pythons_is_the_same_everywhere():
    assert LAUNCHER["suitable_pythons"]("linux", "x86_64") == PROJECT["requires-python"]
    allowed = SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(30))
    assert (ROOT / ".python-version").read_text().split() == [*allowed, "3"]
    assert "3.14" not in SpecifierSet(LAUNCHER["suitable_pythons"]("darwin", "x86_64"))


def test_every_dependency_has_a_floor_that_its_pin_meets():
    pins = [Requirement(line) for line in (ROOT / "requirements.txt").read_text().splitlines()]
    for wanted in map(Requirement, PROJECT["dependencies"]):
        assert {">=", "=="} & {part.operator for part in wanted.specifier}, wanted
        pinned = [part.version for pin in pins if pin.name == wanted.name for part in pin.specifier]
        assert list(wanted.specifier.filter(pinned)), wanted
