import polars as pl

from pykettle.engine import StreamStep, setting
from pykettle.values import Batch, Problem


class DuplicatesStep(StreamStep):
    """Drops duplicates, or sends them down the error hop."""

    rejects_duplicates: bool = setting("reject_duplicate_row")
    error_description: str = setting("error_description", variables=True)

    def drop(self, batch: Batch, duplicates: pl.Series, compared: list[str]) -> None:
        if self.rejects_duplicates and self.error_hop:
            # With no description, Kettle's error field is null.
            problem = Problem(self.error_description or None, ",".join(compared) or None)  # type: ignore[arg-type]
            self.reject(batch, dict.fromkeys(duplicates.arg_true(), problem))
