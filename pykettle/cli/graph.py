"""`pykettle graph`."""

import argparse
import sys
from pathlib import Path

from pykettle.engine.log import Secrets
from pykettle.errors import Status
from pykettle.migrate.diagram import mermaid, svg
from pykettle.migrate.stated import without_secrets
from pykettle.model.loading import load_definition


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a .kjb or a .ktr")
    parser.add_argument("--format", choices=("svg", "mermaid"), default="svg")
    parser.add_argument("--out", "-o", type=Path, metavar="FILE", help="by default, standard output")


def execute(arguments: argparse.Namespace) -> int:
    definition = without_secrets(load_definition(arguments.file), Secrets())
    drawing = f"{svg(definition) if arguments.format == 'svg' else mermaid(definition)}\n".encode()
    (arguments.out.write_bytes if arguments.out else sys.stdout.buffer.write)(drawing)
    return Status.SUCCESS
