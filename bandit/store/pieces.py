"""Finished pieces of unfinished studies."""

from collections.abc import Collection, Mapping
from datetime import timedelta

import sqlalchemy as sa

from bandit.store.database import Database
from bandit.store.shelf import now
from bandit.store.tables import pieces

_ABANDONED_AFTER = timedelta(days=30)


class Pieces:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, keys: Collection[str]) -> dict[str, bytes]:
        query = sa.select(pieces.c.content).where(pieces.c.key == sa.bindparam("key"))
        with self._database.reading() as connection:
            found = {key: connection.scalar(query, {"key": key}) for key in keys}
        return {key: content for key, content in found.items() if content is not None}

    def put(self, contents: Mapping[str, bytes]) -> None:
        rows = [{"key": k, "created": now(), "content": c} for k, c in contents.items()]
        with self._database.writing() as connection:
            connection.execute(pieces.insert().prefix_with("OR REPLACE"), rows)

    def drop(self, keys: Collection[str]) -> None:
        """Also those of studies that nobody came back to."""
        with self._database.writing() as connection:
            connection.execute(pieces.delete().where(pieces.c.created < now() - _ABANDONED_AFTER))
            for key in keys:
                connection.execute(pieces.delete().where(pieces.c.key == key))
