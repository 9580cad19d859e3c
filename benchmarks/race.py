"""Runs a case with pykettle, and with Kettle if there is one."""

import hashlib
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks import data, tables
from benchmarks.case import OUTPUT, Case
from benchmarks.measure import Cost, Failed, measure
from tests.kit import Lab

PYKETTLE = [sys.executable, "-m", "pykettle"]
DIFFERENT = "THE OUTPUTS DIFFER"
_KETTLE_FILES = "*.k[tj][rb]"


@dataclass
class Result:
    rows: int
    ours: Cost
    theirs: Cost | None = None
    verdict: str = ""

    @property
    def speed(self):
        return self.rows / self.ours.wall

    def __str__(self):
        line = f"{self.rows:10,} rows {self.speed:10,.0f}/s {self.ours}"
        if self.theirs:
            line += f" | Kettle {self.rows / self.theirs.wall:8,.0f}/s {self.theirs}"
            line += f" | {self.theirs.wall / self.ours.wall:5.1f}x"
        return f"{line} {self.verdict}".rstrip()


@dataclass
class Race:
    folder: Path
    rows: int
    runs: int = 1
    kettle: Path | None = None
    database: str = ""

    def run(self, case):
        """Raises Failed if pykettle fails."""
        rows = max(int(self.rows * case.share), 1)
        main, before, after = self.save(case, rows)
        ours, our_output = self._time([*PYKETTLE, "run", main], main.parent, before, after)
        if not self.kettle:
            return Result(rows, ours)
        try:
            theirs, their_output = self._time(self.kettle_command(main), main.parent, before, after)
        except Failed as error:
            return Result(rows, ours, verdict=f"| Kettle failed: {error}")
        verdict = "not compared" if not case.comparable else "same output" if our_output == their_output else DIFFERENT
        return Result(rows, ours, theirs, verdict)

    def drop_tables(self):
        file, _, _ = self.save(Case(tables.CLEAN_UP), 1)
        measure([*PYKETTLE, "run", file], file.parent)

    def kettle_command(self, file):
        return [self.kettle / ("kitchen.sh" if file.suffix == ".kjb" else "pan.sh"), f"-file={file}"]

    def save(self, case, rows):
        """Writes the case's Kettle files, and the data that they name. Gives the main file, those before, and after."""
        lab = Lab(self.folder / str(rows))
        connections = tables.connections(self.database, lab.folder)
        for stale in lab.folder.glob(_KETTLE_FILES):
            stale.unlink()
        main = case.main.save(lab, "main", connections)
        before = [each.save(lab, f"before-{number}", connections) for number, each in enumerate(case.before)]
        after = [case.after.save(lab, "after", connections)] if case.after else []
        for name, child in case.children.items():
            child.save(lab, name, connections)
        for file in lab.folder.glob(_KETTLE_FILES):
            text = file.read_text("utf-8").replace("${ROWS}", str(rows)).replace("${FOLDER}", escape(str(lab.folder)))
            file.write_text(text, "utf-8")
            for name, make in data.WRITERS.items():
                if name in text and not (lab.folder / name).exists():
                    make(rows, lab.folder / name)
        return main, before, after

    def _time(self, command, folder, before, after):
        """The median of each figure, and a digest of each run's output."""
        costs, digests = [], set()
        for _ in range(self.runs):
            for file in before:
                measure([*PYKETTLE, "run", file], folder)
            (folder / OUTPUT).unlink(missing_ok=True)
            costs.append(measure(command, folder))
            for file in after:
                measure([*PYKETTLE, "run", file], folder)
            if not (folder / OUTPUT).exists():
                raise Failed("it wrote no output")
            with (folder / OUTPUT).open("rb") as output:
                digests.add(hashlib.file_digest(output, "sha256").digest())
        return Cost(*map(statistics.median, zip(*costs, strict=True))), digests
