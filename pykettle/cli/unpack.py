"""`pykettle unpack`."""

import argparse
from pathlib import Path

from pykettle.errors import Status
from pykettle.model.export import unpack


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "export", type=Path, metavar="EXPORT.xml", help="from Spoon's Export Repository, or Pan's -exprep"
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty folder")


def execute(arguments: argparse.Namespace) -> int:
    written = unpack(arguments.export, arguments.folder)
    for name, path in written:
        if path.stem != name:
            print(f"{name!r} is saved as {path}; change the entries and steps that call it")
    jobs = sum(path.suffix == ".kjb" for _, path in written)
    print(f"{arguments.folder}: {jobs} .kjb and {len(written) - jobs} .ktr files")
    return Status.SUCCESS
