"""Alembic's way in. `open_database` hands it the connection."""

from alembic import context

context.configure(context.config.attributes["connection"], version_table="pykettle_version")
with context.begin_transaction():
    context.run_migrations()
