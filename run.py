"""Set everything up, then start the dashboard (`python3 run.py`) or run the tests (`python3 run.py test`).

Any Python from 3.9 will do. This installs uv into `.uv/`, and uv provides the libraries, and a Python
that suits them if the computer has none.
`python3 run.py uv ...` runs any other uv command.
"""

import os
import platform
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".uv"


def obstacle(built_for: str, macos: str, libc: tuple[str, str]) -> str:
    """What to use instead, where the libraries have no wheels and would take long to fail to build."""
    if built_for in ("win32", "win-arm64"):
        return (
            "Install Python's Windows installer (64-bit), which also runs on Arm, and start run.py with it."
        )
    # A Python built for an old macOS reports every newer one as 10.16.
    if macos and not macos.startswith("10.16") and version(macos) < (12,):
        return "Update to macOS 12 or later."
    if built_for.startswith("linux"):
        has_glibc = libc[0] == "glibc" and version(libc[1]) >= (2, 28)
        if not has_glibc or not built_for.endswith(("x86_64", "aarch64")):
            return "Use a 64-bit Linux with glibc 2.28 or later, such as Debian or Ubuntu, or the Dockerfile."
    return ""


def version(text: str) -> tuple[int, ...]:
    return tuple(int(part) for part in text.split(".")[:2])


def suitable_pythons(system: str, machine: str) -> str:
    """The last numba for Intel Macs has no wheels for Python 3.14."""
    return ">=3.12,<3.14" if (system, machine) == ("darwin", "x86_64") else ">=3.12,<3.15"


def installed_uv() -> str:
    programs, suffix = (TOOLS / "Scripts", ".exe") if os.name == "nt" else (TOOLS / "bin", "")
    uv = programs / f"uv{suffix}"
    if not uv.exists():
        print("Setting up. The first run takes a minute or two.", flush=True)
        # Apple's Python does not run as a copy.
        venv.create(TOOLS, with_pip=True, symlinks=os.name != "nt")
        subprocess.run([programs / f"python{suffix}", "-m", "pip", "install", "-q", "uv==0.14.*"], check=True)
    return str(uv)


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        command = ["run", "pytest", "-n", "2", "--dist", "worksteal", *arguments[1:]]
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each worker has one core
    elif arguments[:1] == ["uv"]:
        command = arguments[1:]
    else:
        command = ["run", "--no-dev", "bfa", *arguments]
    if advice := obstacle(sysconfig.get_platform(), platform.mac_ver()[0], platform.libc_ver()):
        sys.exit(f"The dashboard's libraries are not made for this system. {advice}")
    # Otherwise uv insists on the first line of .python-version, which is there for pyenv.
    os.environ.setdefault("UV_PYTHON", suitable_pythons(sys.platform, platform.machine()))
    uv = installed_uv()
    os.chdir(ROOT)
    if os.name == "nt":
        sys.exit(subprocess.call([uv, *command]))
    # Becoming uv lets Ctrl+C and other signals reach the server.
    os.execv(uv, [uv, *command])


if __name__ == "__main__":
    main(sys.argv[1:])
