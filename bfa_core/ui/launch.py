"""The `bfa` command. Options, such as `--server.port 8600`, go to `streamlit run`."""

import sys

from streamlit.web import cli

from bfa_core.site_files import SITE


def main() -> None:
    cli.main(["run", str(SITE / "app.py"), *sys.argv[1:]], prog_name="bfa")
