"""Static pages that need no network: the report on an estate, and the report on a run."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from pykettle.migrate.description import describe, page_name
from pykettle.migrate.diagram import svg
from pykettle.migrate.estate import absolute, blockers, check
from pykettle.migrate.findings import Examined
from pykettle.migrate.lineage import Use
from pykettle.migrate.progress import Progress
from pykettle.migrate.stated import without_secrets


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("pykettle.migrate")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    environment.filters["page"] = page_name
    return environment


def write_site(root: Path, folder: Path) -> list[Examined]:
    files = {absolute(each.path): each for each in check([root], describe)}
    top = absolute(root if root.is_dir() else root.parent)
    names = {path: path.relative_to(top).as_posix() for path in files}
    callers, users = defaultdict(list), defaultdict(list)
    for path, each in files.items():
        for child in each.children:
            callers[absolute(child)].append(path)
        for use in each.description.uses if each.description else ():
            users[use.kind, use.connection, use.name].append((path, use.writes))
    (folder / "files").mkdir(parents=True, exist_ok=True)
    for path, each in files.items():
        facts = {"file": each, "name": names[path], "callers": callers[path], "uses": sorted(_uses_below(path, files))}
        _write(folder / "files" / page_name(path), "file.html", names=names, **facts)
    kinds = Counter(finding.kind for each in files.values() for finding in each.findings)
    facts = {"files": files, "callers": callers, "blockers": blockers(files.values()), "kinds": kinds.most_common()}
    _write(folder / "index.html", "index.html", name=top.name, names=names, users=sorted(users.items()), **facts)
    return list(files.values())


def run_page(progress: Progress) -> str:
    files = [
        (file, Markup(svg(without_secrets(file.definition, progress.secrets), progress.marks(file))))
        for file in progress.files.values()
    ]
    return _templates().get_template("run.html").render(files=files, errors=progress.errors)


def _write(path: Path, template: str, **facts: object) -> None:
    path.write_text(_templates().get_template(template).render(facts), "utf-8", errors="replace")


def _uses_below(top: Path, files: dict[Path, Examined]) -> set[Use]:
    """What a file reads and writes, with all that it calls."""
    below = [top]
    for path in below:
        below += {child for child in map(absolute, files[path].children) if child in files}.difference(below)
    return {use for path in below if files[path].description for use in files[path].description.uses}
