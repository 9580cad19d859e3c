"""What passes between the server, a run's process, the history and the clients."""

from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from pykettle.engine.log import Level, Secrets
from pykettle.engine.result import Counters

Time = Annotated[datetime, AfterValidator(lambda time: time.replace(tzinfo=UTC))]
LAST_ID = 2**31 - 1


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    STOPPED = "stopped"
    CRASHED = "crashed"  # its process died
    INTERRUPTED = "interrupted"  # the server did


GOING = (State.QUEUED, State.RUNNING)


class Order(BaseModel):
    """What a process is to run. It holds passwords, and so goes nowhere but down that process's pipe."""

    root: Path
    path: Path
    repository: Path | None = None
    level: Level = Level.BASIC
    values: dict[str, str] = Field(repr=False)  # parameters where the file declares them, else variables
    passwords: list[str] = Field(repr=False)  # hidden however short
    secrets: list[str] = Field(repr=False)  # hidden as far as that does not garble the log
    max_log_lines: int

    def hide_in(self, secrets: Secrets) -> None:
        for secret in (*self.passwords, *self.secrets):
            secrets.add(secret, however_short=secret in self.passwords)


class Line(BaseModel):
    text: str
    error: bool = False


class StepCounts(BaseModel):
    """Summed over a step's copies and runs."""

    transformation: str
    step: str
    counters: Counters
    failed: bool
    seconds: float


class Diagram(BaseModel):
    file: str
    running: bool
    failed: bool
    version: int = Field(description="Goes up whenever the drawing changes")


class Totals(BaseModel):
    """Kettle's own result, as the last entry left it."""

    ok: bool
    errors: int
    exit_status: int
    files_retrieved: int
    entry_number: int
    lines: Counters


class Ending(BaseModel):
    state: State
    status: int | None = None
    message: str = ""
    result: Totals | None = None


class Report(BaseModel):
    """The news of a run since its last report."""

    lines: list[Line] = []
    steps: list[StepCounts] | None = None
    diagrams: list[Diagram] | None = None
    drawings: dict[int, str] = {}  # the SVG of each diagram that has changed
    ending: Ending | None = None


class Submission(BaseModel):
    username: str
    address: str
    job: str | None = Field(description="The configured job; null for a file that an operator named")
    file: str = Field(description="Below the root")
    kind: str = Field(description="job or transformation")
    name: str = Field(description="The name inside the file")
    choices: dict[str, str] = Field(description="The labels picked; for a file, the names of the values given")


class RunSummary(Submission):
    id: int
    state: State
    submitted: Time
    started: Time | None
    ended: Time | None
    status: int | None = Field(description="The exit status that `pykettle run` would give")
    message: str


class RunRecord(RunSummary):
    result: Totals | None
    steps: list[StepCounts]
    diagrams: list[Diagram]
    log_lines: int

    def model_post_init(self, _: object) -> None:
        for diagram in self.diagrams:  # the last report of a run that was cut short still says so
            diagram.running &= self.state in GOING
