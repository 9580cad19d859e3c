"""`pykettle run`."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pykettle.api import Flow, Level, load
from pykettle.cli.console import Console, load_failure_status, run_to_end
from pykettle.errors import LoadError


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .kjb or a .ktr")
    parser.add_argument("arguments", nargs="*", metavar="ARG", help="Kettle's positional arguments")
    for flag, form, meaning in (
        ("--param", "NAME=VALUE", "set a named parameter"),
        ("--var", "NAME=VALUE", "set a variable"),
        ("--connection", "NAME=URL", "point a Kettle connection at another database"),
    ):
        parser.add_argument(flag, type=assignment, action="append", default=[], metavar=form, help=meaning)
    levels = "Nothing, Error, Minimal, Basic (the default), Detailed, Debug or Rowlevel"
    parser.add_argument("--level", type=Level, default=Level.BASIC, help=levels)
    parser.add_argument("--capture", type=Path, metavar="FILE", help="write the rows of each step to a JSON file")
    parser.add_argument(
        "--report", type=Path, metavar="FILE", help="write a page that draws the run, with rows and times"
    )
    cluster = parser.add_argument_group("running the turns of a loop at once")
    cluster.add_argument(
        "--spread", action="append", metavar="ENTRY", help="an entry whose runs for every row are independent"
    )
    cluster.add_argument("--workers", type=int, default=0, metavar="N", help="spread them over N local processes")
    cluster.add_argument("--scheduler", default="", metavar="ADDRESS", help="spread them over a Dask cluster")


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError("it needs a name, then =, then a value")
    return name, value


def execute(arguments: argparse.Namespace) -> int:
    try:
        flow = load(arguments.file)
        flow.params.update(arguments.param)
        flow.variables.update(arguments.var)
        flow.connections.update(arguments.connection)
        flow.options.level = arguments.level
        if arguments.spread or arguments.workers or arguments.scheduler:
            from pykettle.cluster import spread

            spread(flow, arguments.spread or [], arguments.workers, arguments.scheduler)
        if ignored := flow.params.keys() - {parameter.name for parameter in flow.definition.parameters}:
            print(f"pykettle: ignored, as no such parameter is declared: {', '.join(sorted(ignored))}", file=sys.stderr)
        capture = bool(arguments.capture) and flow.definition.kind == "transformation"
        with _reporting(flow, arguments.report):
            outcome = run_to_end(flow, Console.for_output(), arguments.arguments, capture)
    except LoadError as error:
        print(f"pykettle: {error}", file=sys.stderr)
        return load_failure_status(is_job=not arguments.file.lower().endswith(".ktr"))
    if arguments.capture:
        from pykettle.cli.capture import write_capture

        write_capture(outcome, flow.definition.path.stem, arguments.capture)
    return outcome.status


@contextmanager
def _reporting(flow: Flow, page: Path | None) -> Iterator[None]:
    if not page:
        yield
        return
    from pykettle.migrate.progress import Progress
    from pykettle.migrate.site import run_page

    flow.options.hooks.append(progress := Progress())
    with page.open("w", encoding="utf-8") as file:  # now, so that a wrong path shows before a long run
        yield
        file.write(run_page(progress))
