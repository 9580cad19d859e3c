"""`pykettle test`: pytest, set up for people who write no Python."""

import argparse
from pathlib import Path

from pykettle.errors import KettleError, Status, import_extra


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="*.test.toml and *.test.yaml files, or their folders")
    parser.add_argument("--update", action="store_true", help="record snapshots instead of comparing with them")
    parser.add_argument("--junit", metavar="FILE", help="write a JUnit XML report")
    parser.add_argument("--coverage", action="store_true", help="report the steps, entries and hops that tests reach")
    parser.add_argument("--min-coverage", type=float, metavar="PERCENT", help="report them, and fail below this")
    parser.add_argument("-k", metavar="TEXT", help="run only the tests whose names hold this")
    parser.add_argument("--init", type=Path, metavar="FILE", help="write a starting test beside a .kjb or a .ktr")


def execute(arguments: argparse.Namespace) -> int:
    if arguments.init:
        from pykettle.testing.starter import write_starting_test

        print(f"Wrote {write_starting_test(arguments.init)}. Fill it in, then run: pykettle test --update")
        return Status.SUCCESS
    for name in arguments.paths:
        if name.lower().removesuffix(".py").endswith((".kjb", ".ktr")):
            raise KettleError(f"{name} is not a test. To write one for it, run: pykettle test --init {name}")
    words = [*(arguments.paths or ["."]), "--no-header", "-p", "no:cacheprovider", "-o", "python_files="]
    words += ["--assert=plain"]  # no test here is Python, and pykettle is imported already
    words += ["--kettle-update"] * arguments.update + ["--kettle-coverage"] * arguments.coverage
    for flag, value in (
        ("--junitxml", arguments.junit),
        ("--kettle-min-coverage", arguments.min_coverage),
        ("-k", arguments.k),
    ):
        words += [] if value is None else [flag, str(value)]
    pytest = import_extra("pytest", "test")
    if (status := pytest.main(words)) == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise KettleError("no test was found. Tests are called NAME.test.toml or NAME.test.yaml; --init writes one")
    return Status.FAILED if status else Status.SUCCESS
