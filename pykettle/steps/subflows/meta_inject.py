import copy
from collections.abc import Iterable
from typing import cast

from lxml import etree

from pykettle.engine import Settings, Step, setting, step
from pykettle.engine.children import Caller
from pykettle.engine.registry import steps
from pykettle.engine.scope import Call
from pykettle.engine.variables import Variables
from pykettle.errors import Unsupported
from pykettle.files.streams import replacing
from pykettle.model.transformation import StepDefinition, Transformation
from pykettle.steps.generate.data_grid import DataGrid, GridLine
from pykettle.steps.subflows.embedded import Embedded
from pykettle.steps.subflows.injection import Column, injected, injection_keys, write_changes
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.convert import java_text

_RENAMED_KEYS = {
    "SCHENAMENAMEFIELD": "SCHEMANAMEFIELD",
    "DATABASE_FIELDNAME": "DATABASE_FIELD_NAME",
    "STREAM_FIELDNAME": "DATABASE_STREAM_NAME",
}
# Kettle's keys for settings that cannot change a result, and that no step here declares.
_IDLE_KEYS = {
    *("BUFFERSIZE", "BUFFER_SIZE", "MAX_CACHE_SIZE", "SORT_SIZE_ROWS", "FREE_MEMORY_TRESHOLD", "COMPRESS_TEMP_FILES"),
    *("SORT_DIRECTORY", "SORT_FILE_PREFIX", "TEMP_DIR", "TEMP_DIRECTORY", "TEMP_FILE_PREFIX", "TEMPDIR"),
    *("USE_TEMPFILES", "BREAK_IN_ENCLOSURE"),
}
# These have Kettle's older kind of injection, in which rows replace a grid instead of filling it in.
_GRIDS_REPLACED = {
    *("ConcatFields", "CsvInput", "DataGrid", "Denormaliser", "FixedInput", "getXMLData", "GroupBy", "Janino"),
    *("JsonOutput", "OldTextFileInput", "ParallelGzipCsvInput", "PGBulkLoader"),
}


class Injection(Settings):
    step: str = setting("target_step_name", inject="MAPPING_TARGET_STEP")
    written_key: str = setting("target_attribute_key", inject="MAPPING_TARGET_FIELD")
    source: str = setting("source_step", inject="MAPPING_SOURCE_STEP")
    field: str = setting("source_field", inject="MAPPING_SOURCE_FIELD")  # with no source, the value itself

    ignores = ("target_detail",)

    @property
    def key(self) -> str:
        return _RENAMED_KEYS.get(self.written_key, self.written_key)


class OutputField(Settings):
    name: str = setting("source_output_field_name", inject="SOURCE_OUTPUT_NAME")
    type: Type = setting("source_output_field_type", inject="SOURCE_OUTPUT_TYPE")
    length: int = setting("source_output_field_length", default=-1, inject="SOURCE_OUTPUT_LENGTH")
    precision: int = setting("source_output_field_precision", default=-1, inject="SOURCE_OUTPUT_PRECISION")


@step("MetaInject")
class MetaInject(Step, Caller):
    """Fills in the settings of a template's steps from rows, then runs it, saves it, or both."""

    child_kind = Transformation

    injections: list[Injection] = setting("mappings/mapping", inject="MAPPING_FIELDS")
    output_step: str = setting("source_step", inject="SOURCE_STEP_NAME")
    output_fields: list[OutputField] = setting("source_output_fields/source_output_field")
    stream_source: str = setting("stream_source_step", inject="STREAMING_SOURCE_STEP")
    stream_target: str = setting("stream_target_step", inject="STREAMING_TARGET_STEP")
    target_file: str = setting("target_file", variables=True, role="writes_file", inject="TARGET_FILE")
    only_saves: bool = setting("no_execution", inject="NO_EXECUTION")

    def layout(self, incoming: Layout) -> Layout:
        specs = self.output_fields if self.output_step else []
        return Layout().add(*(Field(spec.name, spec.type, spec.length, spec.precision) for spec in specs))

    def unsupported(self) -> Iterable[str]:
        template = cast(Transformation, self.load_child())
        for line in self.injections:
            node = template.find_step(line.step)
            kind = steps.find(node.type) if node in template.active_steps and node else None
            if node and kind and line.key not in injection_keys(kind) | _IDLE_KEYS:
                yield f"injecting {line.key} into the step {node.type}"

    def open(self) -> None:
        self._template = cast(Transformation, self.load_child())
        for name in {line.step for line in self.injections if not self._template.find_step(line.step)}:
            self.log.error(f"the template has no step [{name}] to inject into")

    def process(self) -> None:
        streamed = self.stream(self.stream_source).channels if self.stream_source and self.stream_target else []
        sources = {each.source.name.lower() for each in self.channels_in() if each not in streamed}
        rows = {name: list(self.stream(name)) for name in sources}
        definition = self._template.with_(steps=[self._filled_in(node, rows) for node in self._template.steps])
        try:
            if not self.only_saves:
                call = Call(self, Variables(self.variables), self.scope.parameters)
                child = Embedded(self, definition, call)
                child.variables.update(self.variables | child.parameters)  # even the Internal ones
                if streamed:
                    child.feed(child.step_named(self.stream_target), streamed)
                if self.output_step:
                    child.tap(child.step_named(self.output_step))
                child.open()
                for _, batch in child.rows():
                    self.emit(batch)
        finally:  # after a failure it is wanted most
            if self.target_file:
                self._save(definition)

    def _filled_in(self, node: StepDefinition, rows: dict[str, list[Batch]]) -> StepDefinition:
        columns: dict[str, Column] = {}
        constants: dict[str, str] = {}
        for line in (line for line in self.injections if line.step.lower() == node.name.lower()):
            if not line.source:
                constants[line.key] = line.field
            elif (batches := rows.get(line.source.lower())) is None:
                self.log.error(f"no enabled hop comes from step [{line.source}], so {line.key} is not injected")
            elif batches and line.field not in batches[0].layout:
                self.log.error(f"step [{line.source}] has no field {line.field!r}, so {line.key} is not injected")
            elif batches:
                columns[line.key] = [text for batch in batches for text in _texts(batch, line.field)]
        if not columns and not constants:
            return node
        cells = columns.pop("DATA_VALUE", ())
        settings = injected(steps.settings_of(node), columns, constants, node.type in _GRIDS_REPLACED)
        if cells and isinstance(settings, DataGrid):  # its cells come one to a row, line after line
            width = len(settings.fields) or 1
            starts = range(0, len(cells) - width + 1, width)
            settings = settings.with_(lines=[GridLine(cells=list(cells[at : at + width])) for at in starts])
        return node.with_(settings=settings)

    def _save(self, definition: Transformation) -> None:
        repository = self.run.options.repository
        if repository and not self.target_file.startswith("file:") and not self._always_saves_to_files():
            name = str(repository.find(self.target_file.removesuffix(".ktr") + ".ktr"))
        else:
            name = self.target_file
        path = self.path(name, writing=True)
        if (root := copy.deepcopy(self._template.element)) is None:
            raise Unsupported("saving a template that was converted to Python")
        for element, new, old in zip(root.findall("step"), definition.steps, self._template.steps, strict=True):
            if new is not old:
                write_changes(element, new.settings, steps.settings_of(old))
        for element in root.findall("info/name"):
            element.text = path.name.removesuffix(".ktr")
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(etree.tostring(root, encoding="UTF-8", xml_declaration=True))

    def _always_saves_to_files(self) -> bool:
        return self.variables.get("KETTLE_COMPATIBILITY_MDI_INJECTED_FILE_ALWAYS_IN_FILESYSTEM") == "Y"


def _texts(batch: Batch, field: str) -> list[str | None]:
    """Kettle hands over the value itself, so no mask applies to a number."""
    type = batch.layout[field].type
    return (java_text(batch.column(field), type) if type.is_numeric else batch.text(field)).to_list()
