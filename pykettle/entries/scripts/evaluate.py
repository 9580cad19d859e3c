"""The job entry JavaScript. Its script is run by scripting/javascript/runtime/entry.js."""

import os
from collections.abc import Iterable
from typing import Any

from pykettle.engine import Entry, Result, ResultFile, entry
from pykettle.engine.result import Counters
from pykettle.errors import KettleError
from pykettle.files.paths import url_of
from pykettle.model.settings import setting
from pykettle.scripting.java.library import crossed, crossing
from pykettle.scripting.javascript.host import lease
from pykettle.scripting.javascript.services import described
from pykettle.scripting.javascript.survey import survey

_GIVEN = {
    "parent_job": "org.pentaho.di.job.Job",
    "previous_result": "org.pentaho.di.core.Result",
    "_entry_": "org.pentaho.di.job.entries.eval.JobEntryEval",
}
_COUNTS = ("ok", "stopped", "errors", "exit_status", "files_retrieved", "entry_number")
_FILE_FACTS = ("kind", "origin", "origin_parent", "comment", "timestamp")


@entry("EVAL")
class Evaluate(Entry):
    """Runs JavaScript, and succeeds if the value of its last expression counts as true. See javascript.md."""

    script: str = setting("script", role="script")

    resets_errors = False

    def reads_log(self) -> bool:
        return "logtext" in self.script.lower()

    def unsupported(self) -> Iterable[str]:
        return survey(self.script).refusals(_GIVEN)

    def execute(self, result: Result) -> None:
        if not self.script:
            raise KettleError("it has no script")
        services = {
            "result_rows": lambda: [crossing(batch) for batch in result.rows],
            "result_files": lambda: [_facts(file) for file in result.files.values()],
            "result_log": lambda: result.log_text,
        }
        script = described(self.name, self.script, gives_value=True)
        counts = vars(result.lines) | {name: getattr(result, name) for name in _COUNTS}
        with lease(self, services) as v8:
            outcome = v8.call("javascript/runtime/entry", "run", script, counts, os.name == "nt")
        self._take_changes(result, outcome)
        if "failure" in outcome:
            raise KettleError(outcome["failure"])
        result.ok, result.errors = outcome["ok"], 0

    def _take_changes(self, result: Result, outcome: dict[str, Any]) -> None:
        counts = outcome["counts"]
        result.lines = Counters(**{name: counts[name] for name in vars(result.lines)})
        result.exit_status, result.files_retrieved = counts["exit_status"], counts["files_retrieved"]
        result.log_text = outcome.get("log", result.log_text)
        if outcome["rows"] is not None:
            result.rows = [crossed(rows) for rows in outcome["rows"]]
        if outcome["files"] is not None:
            files = [ResultFile(self.path(facts.pop("url")), **facts) for facts in outcome["files"]]
            result.files = {file.path: file for file in files}


def _facts(file: ResultFile) -> dict[str, Any]:
    return {"url": url_of(file.path)} | {name: getattr(file, name) for name in _FILE_FACTS}
