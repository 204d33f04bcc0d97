"""The current schema. A change here needs a migration in migrations/versions/."""

import sqlalchemy as sa

REVISION = "0001"
APPLICATION_ID = int.from_bytes(b"nwsb")

metadata = sa.MetaData()


def _numbered(name: str, *columns: sa.Column) -> sa.Table:
    """Ids are never reused, so a link to something deleted cannot open something else."""
    id = sa.Column("id", sa.Integer, primary_key=True)
    return sa.Table(name, metadata, id, *columns, sqlite_autoincrement=True)


def _named(table: str, *columns: sa.Column) -> sa.Table:
    name = sa.Column("name", sa.Text, nullable=False, unique=True)
    times = (sa.Column(when, sa.DateTime, nullable=False) for when in ("created", "updated"))
    return _numbered(table, name, *times, *columns)


def _of_a_run(table: str, *columns: sa.Column) -> sa.Table:
    owner = sa.ForeignKey("runs.id", ondelete="CASCADE")
    run = sa.Column[int]("run_id", owner, nullable=False, index=True)
    return _numbered(table, run, sa.Column("visit", sa.Integer, nullable=False), *columns)


runs = _named(
    "runs",
    sa.Column("seed", sa.Integer, nullable=False),
    sa.Column("specs", sa.JSON, nullable=False),
    sa.Column("visits", sa.Integer, nullable=False),
    sa.Column("turns", sa.Integer, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("scenario", sa.JSON, nullable=False),
    sa.Column("snapshot", sa.LargeBinary, nullable=False),
)

journal = _of_a_run(
    "journal",
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("detail", sa.JSON, nullable=False),
    sa.Column("before", sa.LargeBinary),  # the run's snapshot, while this entry can be undone
)

# The run as it was at some of its visits, and after some of a person's turns.
moments = _of_a_run(
    "moments",
    sa.Column("turn", sa.Integer, nullable=False),
    sa.Column("by_person", sa.Boolean, nullable=False),
    sa.Column("snapshot", sa.LargeBinary, nullable=False),
)

# The task cache: results of the finished tasks of unfinished studies.
pieces = sa.Table(
    "pieces",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("created", sa.DateTime, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

studies = _named(
    "studies",
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("result", sa.JSON, nullable=False),
)
