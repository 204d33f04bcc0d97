"""The ingest report: what became of each column, and what else to know."""

from collections.abc import Mapping
from typing import NamedTuple

from bandit.logs.wording import listed, quoted

CONTEXT, ARTICLE_FEATURES, LEFT_OUT = "context", "article features", "left out"
SELDOM_REPEATS, IDS = "text that seldom repeats", "ids or row numbers"
NEVER_VARIES = "empty or always the same"


class Use(NamedTuple):
    """Columns that were treated alike."""

    role: str
    columns: list[str]
    how: str
    """What was done to them, or why they were left out. It may be empty."""


class IngestReport:
    def __init__(self) -> None:
        self.remarks: list[str] = []
        self._uses: dict[tuple[str, str], list[str]] = {}

    def __contains__(self, name: str) -> bool:
        return any(name in names for names in self._uses.values())

    def use(self, name: str, role: str, how: str = "") -> None:
        self._uses.setdefault((role, how), []).append(name)

    def leave_out(self, reasons: Mapping[str, str], role: str = LEFT_OUT) -> None:
        for name, reason in reasons.items():
            self.use(name, role, reason)

    @property
    def uses(self) -> list[Use]:
        uses = [Use(role, names, how) for (role, how), names in self._uses.items()]
        ranks = {CONTEXT: 1, ARTICLE_FEATURES: 2}
        return sorted(uses, key=lambda u: (u.role.startswith(LEFT_OUT), ranks.get(u.role, 0)))

    def sentences(self) -> list[str]:
        """All of it, for where there is no room for a table."""
        roles, treated = [], []
        for role, columns, how in self.uses:
            if role.startswith(LEFT_OUT):
                treated.append(f"{role[0].upper()}{role[1:]}, as {how}: {listed(columns)}.")
            elif role not in (CONTEXT, ARTICLE_FEATURES):
                roles.append(f"{' or '.join(map(quoted, columns))} is the {role}")
            elif how:
                treated.append(f"In the {role}, {how}: {listed(columns)}.")
        return [f"Columns: {', '.join(roles)}.", *self.remarks, *treated]
