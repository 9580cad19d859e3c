import re
from collections.abc import Iterable, Iterator

from pykettle.db import Table
from pykettle.db.session import Listing, ObjectKind
from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import DatabaseRowStep
from pykettle.values import Field, Layout, Row, Type


@step("GetTableNames")
class GetTableNames(DatabaseRowStep):
    """Lists a database's tables, views and other objects; for a table it can give Kettle's CREATE TABLE."""

    schema: str = setting("schemaname", variables=True, inject="SCHEMANAME")
    schema_in_field: bool = setting("dynamicSchema", inject="DYNAMICSCHEMA")
    schema_field: str = setting("schenameNameField", "schemaNameField", inject="SCHEMANAMEFIELD")
    catalogs: bool = setting("includeCatalog", inject="INCLUDECATALOG")
    schemas: bool = setting("includeSchema", inject="INCLUDESCHEMA")
    tables: bool = setting("includeTable", inject="INCLUDETABLE")
    views: bool = setting("includeView", inject="INCLUDEVIEW")
    procedures: bool = setting("includeProcedure", inject="INCLUDEPROCEDURE")
    synonyms: bool = setting("includeSynonym", inject="INCLUDESYNONYM")
    with_schema: bool = setting("addSchemaInOutput", inject="ADDSCHEMAINOUTPUT")
    name_field: str = setting("tablenamefieldname", variables=True, inject="TABLENAMEFIELDNAME")
    kind_field: str = setting("objecttypefieldname", variables=True, inject="OBJECTTYPEFIELDNAME")
    is_system_field: str = setting("issystemobjectfieldname", variables=True, inject="ISSYSTEMOBJECTFIELDNAME")
    creation_field: str = setting("sqlcreationfieldname", variables=True, inject="SQLCREATIONFIELDNAME")

    @property
    def _fields(self) -> list[Field]:
        name, kind, creation = (
            Field(each, length=500) for each in (self.name_field, self.kind_field, self.creation_field)
        )
        return [name, kind, Field(self.is_system_field, Type.BOOLEAN), creation]

    @property
    def _kinds(self) -> list[ObjectKind]:
        kinds: list[ObjectKind] = ["CATALOG", "SCHEMA", "TABLE", "VIEW", "PROCEDURE", "SYNONYM"]
        wanted = self.catalogs, self.schemas, self.tables, self.views, self.procedures, self.synonyms
        return [kind for kind, listed in zip(kinds, wanted, strict=True) if listed]

    def layout(self, incoming: Layout) -> Layout:
        return (incoming if self.schema_in_field else Layout()).add(*(field for field in self._fields if field.name))

    def open(self) -> None:
        if not self.name_field or not self._kinds:
            raise KettleError("it needs a field for the names, and at least one kind of object to list")
        super().open()

    def process(self) -> None:
        if self.schema_in_field:
            super().process()
        else:
            for batch in self.batched(self.layout(Layout()), self._listing(self.schema)):
                self.emit(batch)

    def results_of(self, row: Row) -> Iterable[Row]:
        return [(*row, *found) for found in self._listing(self.value(row, self.schema_field) or "")]

    def _listing(self, schema: str) -> Iterator[Row]:
        session = self.database.session
        keys = self._rows("KEY") if self.creation_field else []
        for kind in self._kinds:
            for owner, name in self._objects(kind, schema):
                shown = self.database.wording.table(owner, name) if self.with_schema and owner else name
                creation = None
                if self.creation_field and kind == "TABLE":
                    key = [row[2] for row in keys if row[:2] == (owner, name)]
                    creation = self._creation(Table(self.database, owner, name), shown, key)
                values = shown, kind, bool(re.match(session.system_tables, name)), creation
                yield [value for value, field in zip(values, self._fields, strict=True) if field.name]

    def _objects(self, kind: ObjectKind, schema: str) -> list[Row]:
        if kind == "SCHEMA" and schema:
            return [("", schema)]
        session = self.database.session
        found = self._rows(kind)
        schema = schema or session.default_schema
        if not (schema and session.has_schemas and kind in ("TABLE", "VIEW", "SYNONYM")):
            return found
        like = re.escape(schema).replace("%", ".*").replace("_", ".")  # JDBC takes the name as a LIKE pattern
        return [row for row in found if re.fullmatch(like, row[0])]

    def _rows(self, kind: Listing) -> list[Row]:
        with self.database.working() as session:
            return session.listing(kind)

    def _creation(self, table: Table, name: str, key: list[str]) -> str:
        session, end = self.database.session, self.variables["line.separator"]
        only_key = key[0].lower() if len(key) == 1 else None
        lines = [
            f"{field.name} {session.column_type(field, field.name.lower() == only_key)}" for field in table.layout()
        ]
        lines += [f"PRIMARY KEY ({', '.join(key)})"] if key else []
        return f"CREATE TABLE {name}{end}({end}  {f'{end}, '.join(lines)}{end}){end};"
