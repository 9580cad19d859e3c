"""`pykettle COMMAND`. Each command is a module here with `declare(parser)` and `execute(arguments)`."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from pykettle.cli.allocator import keep_freed_memory
from pykettle.errors import KettleError, Status, explain
from pykettle.version import __version__

COMMANDS = {
    "run": "run a job or a transformation",
    "test": "run regression tests",
    "check": "say what can run and what is left to do, without running anything",
    "graph": "draw a job or a transformation",
    "report": "write a static site about a folder of Kettle files",
    "convert": "write Kettle files as Python",
    "serve": "run the files of a folder as a service, with a console",
    "user": "add, revoke or list the server's users",
    "unpack": "turn a repository's XML export into a folder",
    "scripts": "write kitchen.sh and pan.sh into a folder",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(Status.USAGE, f"{self.prog}: {message}\n")


def dispatch(words: list[str]) -> int:
    listing = "commands:\n" + "\n".join(f"  {name:9} {summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        prog="pykettle",
        description="Runs Pentaho Kettle jobs and transformations without Java.",
        epilog=listing,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"pykettle {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="`pykettle COMMAND --help` tells more")
    name = parser.parse_args(words[:1]).command
    command = importlib.import_module(f"pykettle.cli.{name}")
    parser = Parser(prog=f"pykettle {name}", description=COMMANDS[name], allow_abbrev=False)
    command.declare(parser)
    return command.execute(parser.parse_intermixed_args(words[1:]))


def main(command: Callable[[list[str]], int] = dispatch) -> NoReturn:
    keep_freed_memory()
    # Imports and rows make objects by the million and few cycles; at the default threshold, collecting dominates.
    gc.set_threshold(200_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = command(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        status = Status.FAILED
    except (KettleError, OSError) as error:
        print(f"pykettle: {explain(error)}", file=sys.stderr)
        status = Status.FAILED
    except KeyboardInterrupt:
        status = Status.FAILED
    sys.stderr.flush()
    os._exit(status)  # all is closed by now, and tearing down Polars and V8 would take longer than a small run
