"""Users, runs, their logs and their diagrams."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from pykettle.server.schema import MYSQL, LongText, Moment

revision, down_revision = "1", None


def _create(name: str, *columns: sa.Column[Any]) -> None:
    """Only PostgreSQL rolls a CREATE back, so a start that was cut short may have left some tables."""
    op.create_table(name, *columns, if_not_exists=True, **MYSQL)


def _numbered_within_a_run() -> list[sa.Column[int]]:
    return [
        sa.Column("run", sa.Integer, sa.ForeignKey("pykettle_runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
    ]


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, type, nullable=False) for name, type in types.items()]


def upgrade() -> None:
    _create(
        "pykettle_users",
        sa.Column("name", sa.String(100), primary_key=True),
        sa.Column("token_hash", sa.String(64), nullable=False, unique=True),
        *_required(operator=sa.Boolean, added=Moment),
        sa.Column("revoked", Moment),
    )
    _create(
        "pykettle_runs",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(username=sa.String(100), address=sa.Text),
        sa.Column("job", sa.String(100)),
        *_required(file=sa.Text, kind=sa.String(20), name=sa.Text, choices=sa.JSON, state=sa.String(20)),
        *_required(submitted=Moment),
        sa.Column("started", Moment),
        sa.Column("ended", Moment),
        sa.Column("status", sa.Integer),
        sa.Column("result", sa.JSON),
        sa.Column("process", sa.JSON),
        *_required(message=LongText, steps=sa.JSON, diagrams=sa.JSON, log_lines=sa.Integer, removed=sa.Boolean),
    )
    _create("pykettle_log", *_numbered_within_a_run(), *_required(error=sa.Boolean, text=sa.Text))
    _create("pykettle_diagrams", *_numbered_within_a_run(), *_required(svg=LongText))
