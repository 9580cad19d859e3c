"""A run's date range: from the end of the last good run's until now, unless a transformation says otherwise."""

from pykettle.db import Table
from pykettle.db.columns import stored
from pykettle.db.log_tables.writer import LogUser, rows_of
from pykettle.engine.logged import EARLIEST, Logged
from pykettle.errors import KettleError
from pykettle.model.log_tables import DateColumn
from pykettle.model.transformation import Transformation
from pykettle.values import Field, Type


def settle(user: LogUser, table: Table, logged: Logged) -> int:
    """Sets the range, and gives the date to be logged as DEPDATE."""
    definition = user.scope.definition
    last_end, last_dependency = _last_good_run(table, definition.name, isinstance(definition, Transformation))
    logged.start = EARLIEST if last_end is None else last_end
    if not isinstance(definition, Transformation):
        return user.scope.started
    latest = definition.latest_date
    if latest.table and latest.column and user.knows(latest.connection) and (date := _latest(user, latest)) is not None:
        logged.end = date + int(latest.offset * 1000)
    dependency = user.scope.started
    if definition.dependencies:
        dependency = EARLIEST if last_dependency is None else last_dependency
    for each in definition.dependencies:
        if (date := _latest(user, each)) is None:
            raise KettleError(f"the dependency {each.table}.{each.column} holds no date")
        if date > dependency:  # what it looks up has changed, so everything is done again
            dependency, logged.start = date, EARLIEST
    if latest.longest_range > 0 and logged.start > EARLIEST:
        logged.end = min(logged.end, logged.start + int(latest.longest_range) * 1000)
    return dependency


def _last_good_run(table: Table, name: str, is_transformation: bool) -> tuple[int | None, int | None]:
    """Kettle asks by the columns' usual names, whatever the file calls them."""
    database, column = table.database, table.database.wording.name
    sql = (
        f"SELECT {column('ENDDATE')}, {column('DEPDATE')} FROM {table.name} WHERE {column('ERRORS')} = 0 "
        f"AND {column('STATUS')} = 'end' AND {column('TRANSNAME' if is_transformation else 'JOBNAME')} = ? "
        f"ORDER BY {column('LOGDATE')} DESC, {column('ENDDATE')} DESC"
    )
    with database.working(sql) as session:
        found = session.query_all(session.statements(sql, rows_of(["NAME"], [{"NAME": name}]))[0], limit=1)
    return (found.column(0, Type.DATE)[0], found.column(1, Type.DATE)[0]) if found.size else (None, None)


def _latest(user: LogUser, dates: DateColumn) -> int | None:
    with user.database(dates.connection) as database:
        (found,) = (each for each in database.query(f"SELECT MAX({dates.column}) FROM {dates.table}") if each.size)
    is_text = found.layout[0].type is Type.STRING  # as SQLite may hold a date
    return (stored(found.raw(0), Field(dates.column, Type.DATE)) if is_text else found.column(0, Type.DATE))[0]
