"""Set everything up, then start the dashboard (`python3 run.py`) or run the tests (`python3 run.py test`).

Any Python from 3.9 will do. This installs uv into `.uv/`, and uv provides Python 3.12 and the libraries.
`python3 run.py uv ...` runs any other uv command.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".uv"


def installed_uv() -> str:
    programs, suffix = (TOOLS / "Scripts", ".exe") if os.name == "nt" else (TOOLS / "bin", "")
    uv = programs / f"uv{suffix}"
    if not uv.exists():
        print("Setting up. The first run takes a minute or two.", flush=True)
        venv.create(TOOLS, with_pip=True)
        subprocess.run([programs / f"python{suffix}", "-m", "pip", "install", "-q", "uv==0.14.*"], check=True)
    return str(uv)


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        command = ["run", "pytest", "-n", "2", *arguments[1:]]
    elif arguments[:1] == ["uv"]:
        command = arguments[1:]
    else:
        command = ["run", "--no-dev", "bfa", *arguments]
    uv = installed_uv()
    os.chdir(ROOT)
    if os.name == "nt":
        sys.exit(subprocess.call([uv, *command]))
    # Becoming uv lets Ctrl+C and other signals reach the server.
    os.execv(uv, [uv, *command])


if __name__ == "__main__":
    main(sys.argv[1:])
