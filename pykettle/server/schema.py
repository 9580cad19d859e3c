"""The tables of the history. A change here needs a new file in migrations/versions."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

# MySQL's defaults lose Chinese text, fractions of seconds, text past 64 KB, and the case of names.
MYSQL: dict[str, Any] = {
    f"{name}_{key}": value
    for name in ("mysql", "mariadb")
    for key, value in (("charset", "utf8mb4"), ("collate", "utf8mb4_bin"))
}
Moment = sa.DateTime().with_variant(mysql.DATETIME(fsp=6), "mysql", "mariadb")  # in UTC
LongText = sa.Text().with_variant(mysql.LONGTEXT(), "mysql", "mariadb")

metadata = sa.MetaData()

users = sa.Table(
    "pykettle_users",
    metadata,
    sa.Column("name", sa.String(100), primary_key=True),
    sa.Column("operator", sa.Boolean, nullable=False),
    sa.Column("token_hash", sa.String(64), nullable=False, unique=True),
    sa.Column("added", Moment, nullable=False),
    sa.Column("revoked", Moment),
    **MYSQL,
)

runs = sa.Table(
    "pykettle_runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("username", sa.String(100), nullable=False),
    sa.Column("address", sa.Text, nullable=False),
    sa.Column("job", sa.String(100)),
    sa.Column("file", sa.Text, nullable=False),
    sa.Column("kind", sa.String(20), nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("choices", sa.JSON, nullable=False),
    sa.Column("state", sa.String(20), nullable=False),
    sa.Column("submitted", Moment, nullable=False),
    sa.Column("started", Moment),
    sa.Column("ended", Moment),
    sa.Column("status", sa.Integer),
    sa.Column("message", LongText, nullable=False),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("steps", sa.JSON, nullable=False),
    sa.Column("diagrams", sa.JSON, nullable=False),
    sa.Column("log_lines", sa.Integer, nullable=False),
    sa.Column("process", sa.JSON(none_as_null=True)),
    sa.Column("removed", sa.Boolean, nullable=False),  # from Carte's list; the history keeps it
    **MYSQL,
)

log = sa.Table(
    "pykettle_log",
    metadata,
    sa.Column("run", sa.Integer, sa.ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("error", sa.Boolean, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    **MYSQL,
)

diagrams = sa.Table(
    "pykettle_diagrams",
    metadata,
    sa.Column("run", sa.Integer, sa.ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("svg", LongText, nullable=False),
    **MYSQL,
)
