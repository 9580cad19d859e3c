"""`pykettle scripts`: a folder that stands in for Kettle's data-integration folder."""

import argparse
import shlex
import sys
from pathlib import Path

from pykettle.errors import KettleError, Status

_MARK = "Written by `pykettle scripts`."
_SH = """\
#!/bin/sh
# {mark}
jndi="$(dirname "$0")/simple-jndi"
if [ -z "$KETTLE_JNDI_ROOT" ] && [ -d "$jndi" ]; then export KETTLE_JNDI_ROOT="$jndi"; fi
exec {python} -P -c '{code}' "$@"
"""
_BAT = """\
@echo off
rem {mark}
setlocal
if not defined KETTLE_JNDI_ROOT if exist "%~dp0simple-jndi" set "KETTLE_JNDI_ROOT=%~dp0simple-jndi"
"{python}" -P -c "{code}" %*
exit /b %errorlevel%
"""


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write them; it is created if need be")


def execute(arguments: argparse.Namespace) -> int:
    texts: dict[Path, str] = {}
    for name in ("kitchen", "pan"):
        code = f"from pykettle.cli.kitchen import {name}; {name}()"
        if sys.platform == "win32":
            texts[arguments.folder / f"{name.title()}.bat"] = _BAT.format(mark=_MARK, python=sys.executable, code=code)
        else:
            texts[arguments.folder / f"{name}.sh"] = _SH.format(
                mark=_MARK, python=shlex.quote(sys.executable), code=code
            )
    for path in texts:
        if path.exists() and _MARK.encode() not in path.read_bytes():
            raise KettleError(f"{path} exists and is not pykettle's; choose another folder")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text)
        path.chmod(0o755)
        print(path)
    return Status.SUCCESS
