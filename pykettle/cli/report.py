"""`pykettle report`."""

import argparse
from pathlib import Path

from pykettle.errors import Status
from pykettle.migrate.site import write_site


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a folder of Kettle files, or one file")
    parser.add_argument(
        "--out", "-o", type=Path, default=Path("pykettle-report"), metavar="FOLDER", help="default: %(default)s"
    )


def execute(arguments: argparse.Namespace) -> int:
    files = write_site(arguments.path, arguments.out)
    print(f"{sum(each.supported for each in files)} of {len(files)} files can run. Open {arguments.out / 'index.html'}")
    return Status.SUCCESS
