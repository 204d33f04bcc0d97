"""The results of unfinished studies' tasks, kept in the table `pieces`."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from bandit.errors import BanditError
from bandit.store.database import Database
from bandit.store.repository import now
from bandit.store.tables import pieces

MOST_BYTES = 50_000_000
_ABANDONED_AFTER = timedelta(days=30)


class TaskResults:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._bytes_since_trim = 0

    def get(self, keys: Collection[str]) -> dict[str, bytes]:
        query = sa.select(pieces.c.content).where(pieces.c.key == sa.bindparam("key"))
        with self._database.reading() as connection:
            found = {key: connection.scalar(query, {"key": key}) for key in keys}
        return {key: content for key, content in found.items() if content is not None}

    def can_keep(self, size: int) -> bool:
        return size <= MOST_BYTES

    def put(self, contents: Mapping[str, bytes]) -> None:
        if not self.can_keep(size := sum(map(len, contents.values()))):
            return
        rows = [{"key": k, "created": now(), "content": c} for k, c in contents.items()]
        with self._database.writing() as connection:
            connection.execute(pieces.insert().prefix_with("OR REPLACE"), rows)
        self._bytes_since_trim += size
        if self._bytes_since_trim > MOST_BYTES / 10:  # trimming looks at every row
            self.trim()

    def drop(self, keys: Collection[str]) -> None:
        with self._database.writing() as connection:
            for key in keys:
                connection.execute(pieces.delete().where(pieces.c.key == key))

    def trim(self) -> None:
        """Keeps the latest results that fit in MOST_BYTES, if the database can be changed."""
        c, self._bytes_since_trim = pieces.c, 0
        query = sa.select(c.key, c.created, sa.func.length(c.content)).order_by(c.created.desc())
        oldest, total, surplus = now() - _ABANDONED_AFTER, 0, []
        with suppress(BanditError):
            with self._database.reading() as connection:
                for key, created, size in connection.execute(query):
                    if created < oldest or total + size > MOST_BYTES:
                        surplus.append(key)
                    else:
                        total += size
            if surplus:
                self.drop(surplus)
