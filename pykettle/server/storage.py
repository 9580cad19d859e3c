"""Opening the database that holds the users and the history."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config as AlembicConfig
from alembic.util import CommandError

from pykettle.errors import KettleError, import_extra
from pykettle.server.config import Config

_DRIVERS = {"postgresql": ("psycopg", "postgresql"), "mysql": ("pymysql", "mysql"), "mariadb": ("pymysql", "mysql")}


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


@contextmanager
def open_database(config: Config) -> Iterator[sa.Engine]:
    """Brings its tables up to date first."""
    url = _url(config)
    is_sqlite = url.get_backend_name() == "sqlite"
    engine = sa.create_engine(url, hide_parameters=True, pool_pre_ping=not is_sqlite, max_overflow=-1)
    if is_sqlite:
        sa.event.listen(engine, "connect", _prepare_sqlite)
    place = url.set(query={}).render_as_string(hide_password=True)
    try:
        with engine.begin() as connection:
            alembic = AlembicConfig(attributes={"connection": connection})
            alembic.set_main_option("script_location", "pykettle.server:migrations")
            command.upgrade(alembic, "head")
        yield engine
    except CommandError:
        raise KettleError(f"the history {place} was written by a newer pykettle") from None
    except sa.exc.DBAPIError as error:
        raise KettleError(f"cannot use the history {place}: {error.orig}") from None
    finally:
        engine.dispose()


@contextmanager
def sole_use(engine: sa.Engine) -> Iterator[None]:
    """A second server would take the first one's runs for lost. These locks end with the process that holds them."""
    name = engine.dialect.name
    locks = sa.create_engine(f"sqlite:///{engine.url.database}.lock") if name == "sqlite" else engine
    with locks.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            if not _takes_lock(connection):
                raise KettleError("another pykettle server is using this history")
            yield
        finally:
            connection.invalidate()


def _takes_lock(connection: sa.Connection) -> bool:
    if connection.dialect.name == "postgresql":
        return connection.scalar(sa.text("SELECT pg_try_advisory_lock(hashtext('pykettle'), hashtext(current_schema))"))
    if connection.dialect.name != "sqlite":
        return connection.scalar(sa.text("SELECT GET_LOCK(MD5(CONCAT('pykettle ', DATABASE())), 0)")) == 1
    try:
        connection.exec_driver_sql("PRAGMA busy_timeout = 0")
        connection.exec_driver_sql("BEGIN EXCLUSIVE")
    except sa.exc.OperationalError:
        return False
    return True


def _url(config: Config) -> sa.URL:
    if not config.history:
        return sa.URL.create("sqlite", database=str(_private_folder(config.root) / "history.sqlite"))
    try:
        url = sa.make_url(config.history)
    except (sa.exc.ArgumentError, ValueError):
        raise KettleError("history is not a URL such as postgresql://user:password@host/database") from None
    if "@" in (url.host or ""):
        raise KettleError("history: write an @ in the password as %40")
    if (backend := url.get_backend_name()) == "sqlite" and url.database:
        return url.set(database=str(config.root / url.database))
    if backend not in _DRIVERS:
        raise KettleError("history must start with sqlite:///, postgresql://, mysql:// or mariadb://")
    driver, extra = _DRIVERS[backend]
    import_extra(driver, extra)
    return url.set(drivername=f"{backend}+{driver}")


def _private_folder(root: Path) -> Path:
    if not (folder := root / ".pykettle-server").exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder


def _prepare_sqlite(connection: Any, _: object) -> None:
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
