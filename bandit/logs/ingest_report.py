"""The account of how a log was read: what became of each column, and what else to know."""

from collections.abc import Mapping
from typing import NamedTuple

from bandit.logs.wording import listed, quoted

CONTEXT, ARTICLE_FEATURES, LEFT_OUT = "context", "article features", "left out"


class Use(NamedTuple):
    """Columns that were treated alike."""

    part: str
    columns: list[str]
    how: str
    """What was done to them, or why they were left out. It may be empty."""


class IngestReport:
    def __init__(self) -> None:
        self.remarks: list[str] = []
        self._uses: dict[tuple[str, str], list[str]] = {}

    def use(self, name: str, part: str, how: str = "") -> None:
        self._uses.setdefault((part, how), []).append(name)

    def leave_out(self, reasons: Mapping[str, str], part: str = LEFT_OUT) -> None:
        for name, reason in reasons.items():
            self.use(name, part, reason)

    @property
    def uses(self) -> list[Use]:
        uses = [Use(part, names, how) for (part, how), names in self._uses.items()]
        ranks = {CONTEXT: 1, ARTICLE_FEATURES: 2}
        return sorted(
            uses, key=lambda u: 3 if u.part.startswith(LEFT_OUT) else ranks.get(u.part, 0)
        )

    def sentences(self) -> list[str]:
        """All of it, for where there is no room for a table."""
        played, treated = [], []
        for part, columns, how in self.uses:
            if part.startswith(LEFT_OUT):
                treated.append(f"{part[0].upper()}{part[1:]}, as {how}: {listed(columns)}.")
            elif part not in (CONTEXT, ARTICLE_FEATURES):
                played.append(f"{quoted(columns[0])} is the {part}")
            elif how:
                treated.append(f"In the {part}, {how}: {listed(columns)}.")
        return [f"Columns: {', '.join(played)}.", *self.remarks, *treated]
