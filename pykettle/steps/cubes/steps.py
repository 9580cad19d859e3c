import itertools
from collections.abc import Iterable

from pykettle.engine import SinkStep, SourceStep, setting, step
from pykettle.engine.step import LayoutUnknown
from pykettle.errors import KettleError
from pykettle.files.paths import shown
from pykettle.files.streams import Compression, reading, writing
from pykettle.steps.cubes.reader import CubeReader, NoCube
from pykettle.steps.cubes.writer import header_of, rows_of
from pykettle.values import Batch, Layout


@step("CubeInput")
class CubeInput(SourceStep):
    """De-serialize from file: reads the fields and rows that Serialize to file wrote, here or in Kettle."""

    filename: str = setting("file/name", variables=True, role="reads_file")
    limit: int = setting("limit", variables=True)
    adds_to_result: bool = setting("addfilenameresult")

    def layout(self, incoming: Layout) -> Layout:
        raise LayoutUnknown("the fields are those in the file")

    def open(self) -> None:
        self._path = self.path(self.filename)
        self._path.open("rb").close()  # as in Kettle, a missing file keeps the transformation from starting
        if self.adds_to_result:
            self.add_result_file(self._path, "File was read by a Cube Input step")

    def produce(self) -> Iterable[Batch]:
        try:
            with reading(self._path, Compression.GZIP) as file:
                cube = CubeReader(file)
                yield Batch.from_rows(cube.layout, [])
                rows = itertools.islice(cube.rows(), self.limit if self.limit > 0 else None)
                while some := list(itertools.islice(rows, min(self.batch_rows(cube.layout), 10_000))):
                    self.counters.input += len(some)
                    yield cube.batch(some)
        except NoCube as error:
            raise KettleError(
                f"{shown(self._path)} is no whole file of Kettle 9's Serialize to file: {error}"
            ) from None


@step("CubeOutput")
class CubeOutput(SinkStep):
    """Serialize to file: writes the fields and rows in Kettle's own compressed form."""

    filename: str = setting("file/name", variables=True, role="writes_file")
    adds_to_result: bool = setting("file/add_to_result_filenames")
    waits_for_rows: bool = setting("file/do_not_open_newfile_init")

    def open(self) -> None:
        if not self.waits_for_rows:
            self._create()

    def _create(self) -> None:
        path = self.path(self.filename, writing=True)
        self._file = self.cleanup.enter_context(writing(path, compression=Compression.GZIP))
        if self.adds_to_result:
            self.add_result_file(path, "This file was created with a cube file output step")

    def prepare(self, incoming: Layout) -> None:
        if self.waits_for_rows:
            self._create()
        self._file.write(header_of(incoming))

    def write(self, batch: Batch) -> None:
        self._file.write(rows_of(batch))
        self.counters.output += batch.size

    def finish(self) -> None:
        if not self.counters.read and not self.waits_for_rows:
            self._file.write(header_of(self.input.layout))
        self.cleanup.close()  # a later step may be waiting to read it
