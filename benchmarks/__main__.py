"""Times whole processes: wall time, CPU time and peak memory. Given a Kettle install, it also compares the outputs."""

import argparse
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.measure import Failed
from benchmarks.race import DIFFERENT, Race
from benchmarks.survey import STEPS
from benchmarks.tiny import tiny_runs
from benchmarks.workloads import WORKLOADS

SUITES = {"workloads": WORKLOADS, "steps": STEPS}
_SLOWEST = 10


def main(words=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suite", choices=[*SUITES, "tiny"], help="whole jobs, each step alone, or many one-row runs")
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="NAME", help="cases, such as Formula or '*/wide'")
    parser.add_argument("--rows", type=int, default=1_000_000, help="a million by default; a case may take a multiple")
    parser.add_argument("--runs", type=int, help="of each case, for a median; by default 1, and 1,000 for tiny")
    parser.add_argument("--kettle", type=Path, metavar="FOLDER", help="the one with pan.sh and kitchen.sh")
    parser.add_argument("--database", metavar="URL", help="postgresql:// or mysql://, with a port, in place of SQLite")
    arguments = parser.parse_intermixed_args(words)
    kettle = arguments.kettle and arguments.kettle.resolve()
    if kettle and not (kettle / "pan.sh").exists():
        parser.error(f"there is no pan.sh in {kettle}")
    if arguments.database and not arguments.database.startswith(("postgresql://", "mysql://")):
        parser.error("--database must start with postgresql:// or mysql://")
    with tempfile.TemporaryDirectory(prefix="pykettle-benchmark-") as folder:
        race = Race(Path(folder), arguments.rows, arguments.runs or 1, kettle, arguments.database)
        if arguments.suite == "tiny":
            for way, count, cost in tiny_runs(race, arguments.runs or 1000):
                print(f"{way:12} {count:5} runs {cost.wall / count * 1000:8.1f} ms each {cost}", flush=True)
            return 0
        suite = SUITES[arguments.suite]
        if not (names := [name for name in suite if any(fnmatch(name, each) for each in arguments.patterns)]):
            parser.error(f"no case matches; there are: {', '.join(suite)}")
        try:
            return report(race, {name: suite[name] for name in names})
        finally:
            if race.database:
                race.drop_tables()


def report(race, cases):
    """Gives 1 if pykettle failed or an output differs."""
    results = {}
    for name, case in cases.items():
        try:
            results[name] = race.run(case)
            print(f"{name:28}{results[name]}", flush=True)
        except Failed as error:
            print(f"{name:28} FAILED: {error}", flush=True)
    if len(results) > 2 * _SLOWEST:
        print("\nThe slowest, start-up included:")
        for name in sorted(results, key=lambda name: results[name].speed)[:_SLOWEST]:
            print(f"{name:28}{results[name]}")
    return int(len(results) < len(cases) or any(each.verdict == DIFFERENT for each in results.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failed as error:
        sys.exit(f"FAILED: {error}")
