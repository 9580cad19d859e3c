"""`pykettle check`."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from pykettle.errors import Status
from pykettle.migrate.estate import blockers, check
from pykettle.migrate.findings import Examined

_MOST_BLOCKERS = 20


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="Kettle files, or folders to search")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def execute(arguments: argparse.Namespace) -> int:
    files = check(arguments.paths)
    if arguments.format == "json":
        items = [
            {"path": str(each.path), "supported": each.supported, "findings": [*map(asdict, each.findings)]}
            for each in files
        ]
        print(json.dumps({"files": items}, indent=1))
    else:
        print(*_as_text(files), sep="\n")
    return Status.SUCCESS if all(each.supported for each in files) else Status.FAILED


def _as_text(files: list[Examined]) -> Iterator[str]:
    for each in files:
        yield f"{'can run' if each.supported else 'BLOCKED'}  {each.path}"
        for finding in each.findings:
            yield f"    {finding.kind}: {finding.where}{finding.where and ': '}{finding.message}"
    runnable = sum(each.supported for each in files)
    yield (
        f"\n{runnable} of {len(files)} files can run ({100 * runnable // len(files)}%)."
        if files
        else "No .kjb or .ktr was found."
    )
    kinds = Counter(finding.kind for each in files for finding in each.findings)
    if kinds:
        yield "Findings: " + ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()) + "."
    if ranked := blockers(files):
        yield "\nWould free  Is in  Blocker"
        yield from (f"{frees:10} {blocks:6}  {feature}" for feature, frees, blocks in ranked[:_MOST_BLOCKERS])
        if len(ranked) > _MOST_BLOCKERS:
            yield f"and {len(ranked) - _MOST_BLOCKERS} more"
