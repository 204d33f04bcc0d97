"""The current schema. A change here needs a migration in migrations/versions/."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0001"
APPLICATION_ID = int.from_bytes(b"nwsb")

metadata = MetaData()

# Ids are never reused, so a link to something deleted cannot open something else.
runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("created", DateTime, nullable=False),
    Column("updated", DateTime, nullable=False),
    Column("seed", Integer, nullable=False),
    Column("specs", JSON, nullable=False),
    Column("visits", Integer, nullable=False),
    Column("turns", Integer, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("scenario", JSON, nullable=False),
    Column("snapshot", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

journal = Table(
    "journal",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("visit", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("detail", JSON, nullable=False),
    Column("before", LargeBinary),  # the run's snapshot, for as long as this entry can be undone
    sqlite_autoincrement=True,
)

# The run as it was at some of its visits, and after some of a person's turns.
moments = Table(
    "moments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("visit", Integer, nullable=False),
    Column("turn", Integer, nullable=False),
    Column("by_person", Boolean, nullable=False),
    Column("snapshot", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# The task cache: results of the finished tasks of unfinished studies.
pieces = Table(
    "pieces",
    metadata,
    Column("key", Text, primary_key=True),
    Column("created", DateTime, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("created", DateTime, nullable=False),
    Column("updated", DateTime, nullable=False),
    Column("kind", Text, nullable=False),
    Column("request", JSON, nullable=False),
    Column("result", JSON, nullable=False),
    sqlite_autoincrement=True,
)
