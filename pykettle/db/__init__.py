"""What databases share, and in `servers` one module for each. Importing this imports no driver."""

from pykettle.db.connection import refusals
from pykettle.db.database import Database
from pykettle.db.session import DatabaseError
from pykettle.db.statements import Key
from pykettle.db.table import Table

__all__ = ["Database", "DatabaseError", "Key", "Table", "refusals"]
