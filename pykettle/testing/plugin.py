"""The pytest plugin: the `kettle` fixture, test files in TOML or YAML, and coverage."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pykettle.errors import KettleError, explain
from pykettle.testing import Failure

if TYPE_CHECKING:
    from pykettle.testing.harness import Kettle

TEST_FILE = re.compile(r"(.*)\.test\.(toml|ya?ml)")
_COVERAGE = pytest.StashKey[dict[tuple[str, str, str], bool]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("pykettle")
    group.addoption("--kettle-update", action="store_true", help="record snapshots instead of comparing with them")
    group.addoption(
        "--kettle-coverage", action="store_true", help="report the steps, entries and hops that tests reach"
    )
    group.addoption("--kettle-min-coverage", type=float, metavar="PERCENT", help="report them, and fail below this")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_COVERAGE] = {}


def _harness(config: pytest.Config, scratch: Path, test_file: Path, name: str) -> "Kettle":
    from pykettle.testing.harness import Kettle

    snapshot = test_file.parent / "snapshots" / (re.sub(r"[^\w.-]+", "_", name).strip("_") + ".snap")
    return Kettle(test_file.parent, scratch, snapshot, config.getoption("kettle_update"), config.stash[_COVERAGE])


@pytest.fixture
def kettle(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator["Kettle"]:
    """Runs Kettle files in a copy of their folder, with nothing outside it in reach."""
    name = f"{request.path.stem}.{request.node.nodeid.partition('::')[2]}"
    with closing(_harness(request.config, tmp_path / "kettle", request.path, name)) as harness:
        yield harness


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return DeclaredFile.from_parent(parent, path=file_path) if TEST_FILE.fullmatch(file_path.name) else None


class DeclaredFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield DeclaredTest.from_parent(self, name=TEST_FILE.sub(r"\1", self.path.name))


class DeclaredTest(pytest.Item):
    def runtest(self) -> None:
        from pykettle.testing.declared import run_declared

        with (
            tempfile.TemporaryDirectory(prefix="pykettle-test-", ignore_cleanup_errors=True) as scratch,
            closing(_harness(self.config, Path(scratch), self.path, self.name)) as harness,
        ):
            run_declared(self.path, harness)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, Failure):
            return str(excinfo.value)
        if isinstance(excinfo.value, KettleError | OSError):
            return f"{self.path.name}: {explain(excinfo.value)}"
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """Under pytest-xdist, takes in what a worker reached."""
    coverage = node.config.stash[_COVERAGE]
    for item, reached in getattr(node, "workeroutput", {}).get("kettle_coverage", ()):
        coverage[item] = reached or coverage.get(item, False)


def pytest_sessionfinish(session: pytest.Session) -> None:
    config = session.config
    if hasattr(config, "workeroutput"):
        config.workeroutput["kettle_coverage"] = list(config.stash[_COVERAGE].items())
    elif _coverage_falls_short(config) and session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    minimum = config.getoption("kettle_min_coverage")
    if config.getoption("kettle_coverage") or minimum is not None:
        from pykettle.testing.coverage import report

        terminalreporter.section("Kettle coverage")
        for line in report(config.stash[_COVERAGE], config.invocation_params.dir):
            terminalreporter.line(line)
        if _coverage_falls_short(config):
            terminalreporter.line(f"FAILED: coverage is below the minimum of {minimum:g}%", red=True)


def _coverage_falls_short(config: pytest.Config) -> bool:
    if (minimum := config.getoption("kettle_min_coverage")) is None:
        return False
    from pykettle.testing.coverage import percent

    return percent(config.stash[_COVERAGE]) < minimum
