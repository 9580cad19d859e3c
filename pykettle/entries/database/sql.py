from pykettle.db.script import read_file
from pykettle.engine import Result, entry, setting
from pykettle.entries.database.base import DatabaseEntry


@entry("SQL")
class Sql(DatabaseEntry):
    """Runs a script, typed in or from a file. Each statement commits by itself."""

    sql: str = setting("sql", role="sql")
    replace_variables: bool = setting("useVariableSubstitution")
    from_file: bool = setting("sqlfromfile")
    file: str = setting("sqlfilename", variables=True, role="reads_file")
    single_statement: bool = setting("sendOneStatement")

    def execute(self, result: Result) -> None:
        if script := read_file(self.path(self.file)) if self.from_file else self.sql:
            with self.connect() as database:
                script = self.substitute(script) if self.replace_variables else script
                database.run_script(script, split=not self.single_statement)
            result.ok = not result.errors
