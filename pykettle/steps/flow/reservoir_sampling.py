import numpy as np
import numpy.typing as npt
import polars as pl

from pykettle.engine import StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch, Layout

_MULTIPLIER, _ADDEND, _STATE = 0x5DEECE66D, 11, 2**48 - 1


class JavaRandom:
    """The values of java.util.Random.nextDouble, many at a time."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _STATE

    def upcoming(self, count: int) -> npt.NDArray[np.float64]:
        states = self._states(count)
        return ((states[1::2] >> 22 << 27) + (states[2::2] >> 21)) / 2**53

    def skip(self, count: int) -> None:
        self._state = int(self._states(count)[-1])

    def _states(self, count: int) -> npt.NDArray[np.uint64]:
        """The present state and two more for each value."""
        powers = np.ones(2 * count + 1, np.uint64)
        powers[1:] = np.full(2 * count, _MULTIPLIER, np.uint64).cumprod()
        return (powers * self._state + (powers.cumsum() - powers) * _ADDEND) & _STATE


@step("ReservoirSampling")
class ReservoirSampling(StreamStep):
    """Keeps a random sample of so many rows: the same as Kettle's, for the same seed. A size of 0 keeps all."""

    size: int | None = setting("reservoir_sampling/sample_size", variables=True)
    seed: int | None = setting("reservoir_sampling/seed", variables=True)

    def prepare(self, incoming: Layout) -> None:
        if self.size is None or self.seed is None:
            raise KettleError("the sample size and the seed must be whole numbers")
        self._size, self._random = self.size, JavaRandom(self.seed)
        self._random.skip(100)
        self._seen = 0
        self._taken: list[tuple[Batch, pl.Series]] = []  # rows, and the places in the sample that they took in turn
        self._taken_rows = 0

    def consume(self, batch: Batch) -> None:
        if self._size == 0:
            self.emit(batch)
        elif self._size > 0:
            filling = min(max(self._size - self._seen, 0), batch.size)
            self._take(batch.slice(0, filling), pl.int_range(self._seen, self._seen + filling, eager=True))
            self._replace(batch.slice(filling))

    def _replace(self, batch: Batch) -> None:
        """Each row draws a number, and one that is chosen draws a second for its place."""
        draws = self._random.upcoming(2 * batch.size)
        rows: list[int] = []
        places: list[int] = []
        used = 0
        for at in np.flatnonzero(draws < self._size / max(self._seen, 1)).tolist():  # the chance only falls
            if (row := at - len(rows)) >= batch.size:
                break
            if at >= used and draws[at] < self._size / (self._seen + row):
                rows.append(row)
                places.append(int(self._size * draws[at + 1]))
                used = at + 2
        self._random.skip(batch.size + len(rows))
        self._take(batch.take(rows), pl.Series(places, dtype=pl.Int64))
        self._seen += batch.size - len(rows)

    def _take(self, rows: Batch, places: pl.Series) -> None:
        self._seen += rows.size
        self._taken_rows += rows.size
        if rows.size:
            self._taken.append((rows, places))
        if self._taken_rows > 2 * self._size:
            self._taken, self._taken_rows = [(self._sample(), pl.int_range(self._size, eager=True))], self._size

    def _sample(self) -> Batch:
        places = pl.concat(places for _, places in self._taken).alias("place").to_frame().with_row_index()
        latest = places.unique("place", keep="last").sort("place")["index"]
        return Batch.concat([rows for rows, _ in self._taken]).take(latest)

    def finish(self) -> None:
        if self.counters.read and self._taken:
            self.emit(self._sample())
