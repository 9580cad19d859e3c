"""Many files checked together: a file is refused with its children, and a variable may be set by any of them."""

import multiprocessing
import os
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pykettle.engine.scope import Scope
from pykettle.migrate.findings import Examined, Finding, examine
from pykettle.migrate.survey import kettle_files

_FILES_FOR_A_PROCESS = 300  # fewer are done before another process has started


def check(paths: list[Path], describe: Callable[[Scope], Any] | None = None) -> list[Examined]:
    files = list({absolute(path): path for path in kettle_files(paths)}.values())
    known = {absolute(each.path): each for each in _examine_all(files, describe)}
    wanted = set(known)
    while outside := {absolute(child) for each in known.values() for child in each.children} - known.keys():
        known |= {absolute(each.path): each for each in _examine_all(sorted(outside), None)}
    variables = {name for each in known.values() for name in each.variables_set}
    return [
        replace(each, findings=[*each.findings, *_inherited(each, known), *_unset(each, variables)])
        for path, each in known.items()
        if path in wanted
    ]


def blockers(files: Iterable[Examined]) -> list[tuple[str, int, int]]:
    """Each unsupported feature, with the files that it alone blocks and those that it is in; most freed first."""
    frees, blocks = Counter[str](), Counter[str]()
    for each in files:
        features = {finding.feature for finding in each.findings if finding.kind in ("unsupported", "unreadable")}
        blocks.update(features)
        frees.update(features if len(features) == 1 else ())
    return sorted(((name, frees[name], count) for name, count in blocks.items()), key=lambda b: (-b[1], -b[2], b[0]))


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _examine_all(files: list[Path], describe: Callable[[Scope], Any] | None) -> Iterable[Examined]:
    processes = min(os.cpu_count() or 1, len(files) // _FILES_FOR_A_PROCESS)
    if processes < 2:
        return map(partial(examine, describe=describe), files)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(partial(examine, describe=describe), files, chunksize=20))


def _inherited(top: Examined, known: dict[Path, Examined]) -> Iterable[Finding]:
    """What is unsupported in the files that this one calls, once for each feature."""
    found: dict[str, Finding] = {}
    below = {absolute(child): where for child, where in top.children.items()}
    for path in (pending := list(below)):
        for finding in known[path].findings if path != absolute(top.path) else ():
            if finding.kind == "unsupported":
                message = f"in {path.name}, {finding.where}: {finding.message}"
                found.setdefault(finding.feature, Finding("unsupported", finding.feature, below[path], message))
        for child in map(absolute, known[path].children):
            if child not in below:
                below[child] = below[path]
                pending.append(child)
    return found.values()


def _unset(examined: Examined, variables: set[str]) -> Iterable[Finding]:
    for name, where in examined.variables_wanted.items():
        if name not in variables:
            message = f"nothing sets the variable {name}; give it in pykettle.toml, in kettle.properties or with --var"
            yield Finding("unset-variable", name, where, message)
