"""Saved studies."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bandit.store import tables
from bandit.store.repository import Repository, now


@dataclass(frozen=True)
class StudySummary:
    id: int
    name: str
    updated: datetime
    kind: str
    verdict: str


@dataclass(frozen=True)
class StudyRecord:
    id: int
    name: str
    kind: str
    request: dict[str, Any]
    result: dict[str, Any]


class Studies(Repository):
    table = tables.studies
    noun = "study"

    def add(self, name: str, kind: str, request: dict[str, Any], result: dict[str, Any]) -> int:
        """Saves a study under `name`, numbered if that is taken."""
        with self._database.writing() as connection:
            name = self._free_name(connection, name)
            values = {"name": name, "kind": kind, "request": request, "result": result}
            return self._insert(connection, values)

    def replace_result(self, id: int, result: dict[str, Any]) -> None:
        with self._database.writing() as connection:
            self._row(connection, id, self.table.c.id)
            update = self.table.update().where(self.table.c.id == id)
            connection.execute(update.values(result=result, updated=now()))

    def get(self, id: int) -> StudyRecord:
        c = self.table.c
        with self._database.reading() as connection:
            return StudyRecord(
                *self._row(connection, id, c.id, c.name, c.kind, c.request, c.result)
            )

    def summaries(self) -> list[StudySummary]:
        columns = self.table.c.kind, self.table.c.result["verdict"].as_string()
        return [StudySummary(*row) for row in self._latest_first(*columns)]
