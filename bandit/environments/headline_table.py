"""A user's own headlines and topics, from a table in any format that a log can have."""

from collections.abc import Sequence

from bandit.errors import BanditError
from bandit.logs import cells, formats
from bandit.logs.formats.chunk import ReadOptions

MOST_HEADLINES = 10_000
_NAMES = {
    "topic": ("topic", "section", "category"),
    "headline": ("headline", "title"),
    "teaser": ("teaser", "summary"),
}


def read_headlines(source: formats.Source) -> list[dict[str, str]]:
    """Rows for `Scenario.with_headlines`. Topics that differ only in letter case are one."""
    rows: list[dict[str, str]] = []
    topics: dict[str, str] = {}
    for chunk in formats.read([source], ReadOptions(_is_header)):
        if not _is_header(chunk.names):
            raise BanditError(
                f"{chunk.source} needs a row that names the columns topic and headline. "
                "A third, teaser, may be added."
            )
        places = _places(chunk.names)
        columns = [cells.as_text(chunk.columns[at]).fill_null("") for at in places.values()]
        for line, *texts in zip(chunk.lines, *(c.to_pylist() for c in columns), strict=True):
            row = dict(zip(places, texts, strict=True))
            if not any(texts):
                continue
            if missing := [part for part in ("topic", "headline") if not row[part]]:
                where = f"{chunk.source}, {chunk.format.unit} {line}"
                raise BanditError(f"{where}, has no {missing[0]}.")
            rows.append(row | {"topic": topics.setdefault(row["topic"].casefold(), row["topic"])})
            if len(rows) > MOST_HEADLINES:
                raise BanditError(
                    f"{chunk.source} has over {MOST_HEADLINES:,} headlines. Use fewer."
                )
    return rows


def _places(names: Sequence[str]) -> dict[str, int]:
    plain = [name.strip().lower().removesuffix("s") for name in names]
    return {
        part: plain.index(found[0])
        for part, usual in _NAMES.items()
        if (found := [name for name in usual if name in plain])
    }


def _is_header(names: Sequence[str]) -> bool:
    return {"topic", "headline"} <= _places(names).keys()
