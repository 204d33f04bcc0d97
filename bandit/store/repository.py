"""What runs and studies have in common: each is a row with a name of its own."""

from datetime import UTC, datetime
from itertools import chain, count
from typing import Any, ClassVar

import sqlalchemy as sa

from bandit.errors import BanditError
from bandit.store.database import Database

LONGEST_NAME = 120


class Repository:
    table: ClassVar[sa.Table]
    noun: ClassVar[str]

    def __init__(self, database: Database) -> None:
        self._database = database

    def id_of(self, name: str) -> int | None:
        with self._database.reading() as connection:
            return self._id_of(connection, name.strip())

    def rename(self, id: int, name: str) -> None:
        name = _checked(name)
        with self._database.writing() as connection:
            self._row(connection, id, self.table.c.id)
            if self._id_of(connection, name) not in (None, id):
                raise BanditError(f"There is already a {self.noun} named {name!r}.")
            connection.execute(self.table.update().where(self.table.c.id == id).values(name=name))

    def duplicate(self, id: int) -> int:
        with self._database.writing() as connection:
            values = self._row(connection, id, *self.table.c)._asdict()
            name = self._free_name(connection, f"{values['name']} copy")
            return self._insert(connection, {**values, "id": None, "name": name})

    def delete(self, id: int) -> None:
        with self._database.writing() as connection:
            connection.execute(self.table.delete().where(self.table.c.id == id))

    def _read(self, query: sa.Executable) -> list[Any]:
        with self._database.reading() as connection:
            return list(connection.execute(query))

    def _latest_first(self, *columns: Any) -> list[Any]:
        c = self.table.c
        query = sa.select(c.id, c.name, c.updated, *columns)
        return self._read(query.order_by(c.updated.desc(), c.id.desc()))

    def _insert(self, connection: sa.Connection, values: dict[str, Any]) -> int:
        row = {**values, "name": _checked(values["name"]), "created": now(), "updated": now()}
        return connection.execute(self.table.insert().values(row)).lastrowid

    def _row(self, connection: sa.Connection, id: int, *columns: Any) -> sa.Row[*tuple[Any, ...]]:
        row = connection.execute(sa.select(*columns).where(self.table.c.id == id)).first()
        if row is None:
            raise BanditError(f"That {self.noun} has been deleted.")
        return row

    def _id_of(self, connection: sa.Connection, name: str) -> int | None:
        return connection.scalar(sa.select(self.table.c.id).where(self.table.c.name == name))

    def _free_name(self, connection: sa.Connection, wish: str) -> str:
        wish = " ".join(wish.splitlines())[:LONGEST_NAME].strip()
        names = chain([wish], (f"{wish[: LONGEST_NAME - 10]} {number}" for number in count(2)))
        return next(name for name in names if self._id_of(connection, name) is None)


def now() -> datetime:
    """In UTC, without the zone, which SQLite would not keep."""
    return datetime.now(UTC).replace(tzinfo=None)


def _checked(name: str) -> str:
    name = name.strip()
    if not 1 <= len(name) <= LONGEST_NAME or len(name.splitlines()) > 1:
        raise BanditError(f"A name is one line of 1 to {LONGEST_NAME} characters.")
    return name
