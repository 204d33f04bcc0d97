"""Runs with their journals and moments, and studies with their pieces."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    def named() -> list[sa.Column]:
        return [
            sa.Column("id", sa.Integer, primary_key=True),
            sa.Column("name", sa.Text, nullable=False, unique=True),
            sa.Column("created", sa.DateTime, nullable=False),
            sa.Column("updated", sa.DateTime, nullable=False),
        ]

    def of_a_run() -> list[sa.Column]:
        run = sa.ForeignKey("runs.id", ondelete="CASCADE")
        return [
            sa.Column("id", sa.Integer, primary_key=True),
            sa.Column("run_id", sa.Integer, run, nullable=False, index=True),
            sa.Column("visit", sa.Integer, nullable=False),
        ]

    op.create_table(
        "runs",
        *named(),
        sa.Column("seed", sa.Integer, nullable=False),
        sa.Column("specs", sa.JSON, nullable=False),
        sa.Column("visits", sa.Integer, nullable=False),
        sa.Column("turns", sa.Integer, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("scenario", sa.JSON, nullable=False),
        sa.Column("snapshot", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "journal",
        *of_a_run(),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("detail", sa.JSON, nullable=False),
        sa.Column("before", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "moments",
        *of_a_run(),
        sa.Column("turn", sa.Integer, nullable=False),
        sa.Column("by_person", sa.Boolean, nullable=False),
        sa.Column("snapshot", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pieces",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "studies",
        *named(),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("result", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
