"""What the runtime needs of Python under both the step and the entry."""

from typing import Any

from pykettle.engine.component import Component
from pykettle.engine.scope import Scope
from pykettle.scripting.java import library
from pykettle.scripting.java.library.catalog import catalog
from pykettle.scripting.javascript.rewriting import rewrite, source_name
from pykettle.values import Batch


def described(name: str, script: str, gives_value: bool = False) -> dict[str, Any]:
    """A script as `compile` in runtime/scope.js takes it."""
    rewritten = rewrite(script, name, gives_value)
    return {
        "name": name,
        "url": source_name(name),
        "source": rewritten.function,
        "variables": rewritten.variables,
        "suspectLine": rewritten.suspect_line,
    }


def crossing(batch: Batch) -> dict[str, Any]:
    """A batch as `RowMeta.rowsIn` in the Java library takes it."""
    batch = batch.converted()
    return {
        "fields": library.describe(batch.layout),
        "columns": batch.frame.get_columns(),
        "size": batch.size,
    }


def crossed(rows: dict[str, Any]) -> Batch:
    """The other way."""
    return Batch.of(library.layout_of(rows["fields"]), rows["columns"], rows["size"])


def classes_in(component: Component, package: str) -> list[str]:
    return [name for name in catalog().by_name if name.rpartition(".")[0] == package]


def _job(component: Component, level: int) -> Scope | None:
    """Level 0 is the job that the entry is in, or that ran the step's transformation."""
    scope = component.scope
    jobs = [scope] * (scope.definition.kind == "job") + scope.jobs_above
    return jobs[level] if level < len(jobs) else None


def job_facts(component: Component, level: int) -> dict[str, Any] | None:
    if not (job := _job(component, level)):
        return None
    return {"name": job.definition.name, "file": str(job.definition.path), "parameters": job.parameters}


def job_do(component: Component, level: int, action: str, *texts: Any) -> Any:
    job = _job(component, level)
    assert job
    actions: dict[str, Any] = {
        "get": job.variables.get,
        "set": job.variables.set,
        "list": lambda: list(job.variables),
        "substitute": job.variables.substitute,
        "set_parameter": job.parameters.__setitem__,
        "errors": lambda: job.errors,
        "stop": job.stop.set,
    }
    return actions[action](*texts)
