"""`pykettle convert`."""

import argparse
import os
import shlex
from pathlib import Path

from pykettle.errors import Status
from pykettle.migrate.conversion import convert
from pykettle.migrate.survey import kettle_files


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a Kettle file, or a folder to search")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="where to write; by default beside each file")
    parser.add_argument("--force", action="store_true", help="overwrite converted files that have been edited")
    parser.add_argument("--secrets-to", type=Path, metavar="FILE", help="write the stored passwords there, for a shell")


def execute(arguments: argparse.Namespace) -> int:
    top = arguments.path if arguments.path.is_dir() else arguments.path.parent
    secrets: dict[str, str] = {}
    written = total = 0
    for source in kettle_files([arguments.path]):
        conversion = convert(source, (arguments.out or top) / source.parent.relative_to(top), secrets, arguments.force)
        print(f"wrote    {conversion.target}" if conversion.written else f"SKIPPED  {source}")
        for note in conversion.notes:
            print(f"    {note}")
        written, total = written + conversion.written, total + 1
    print(f"\nConverted {written} of {total} files.")
    if secrets:
        print(f"They take their passwords from these environment variables: {', '.join(secrets)}")
    if arguments.secrets_to:
        with open(
            arguments.secrets_to, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)
        ) as file:
            file.writelines(f"export {name}={shlex.quote(password)}\n" for name, password in secrets.items())
    return Status.SUCCESS if written == total else Status.FAILED
