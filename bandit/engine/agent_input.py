"""What an `Agent`'s callers pass, checked and turned into arrays."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from bandit.errors import BanditError
from bandit.visits import Floats, Ints

if TYPE_CHECKING:
    from bandit.logs import FeatureEncoder

Id = str | int
Features = ArrayLike | Mapping[str, Any]
"""Numbers or, for an agent with an encoder, cells by column name."""
Pool = Iterable[Id] | Mapping[Id, Features] | Mapping[str, Features] | Mapping[int, Features]

MOST_FEATURES = 2048
PLAIN_IDS = {int, str, np.str_, np.int64, np.int32}
"""Types whose values are the same id if they are equal."""
PLAIN_NUMBERS = {int, float, bool, np.bool_, *(np.dtype(code).type for code in "bhilqBfd")}
_ID_TYPES = str, int, Integral  # the last takes in int, but is slow to test
_NUMBER_TYPES = float, int, Real, np.bool_
_T = TypeVar("_T")


def key_of(article: object) -> str:
    if isinstance(article, _ID_TYPES) and not isinstance(article, bool):
        return str(article)
    raise BanditError(f"An article's id is text or an integer, not {article!r}.")


def pool_ids(pool: Pool, key: Callable[[object], str]) -> tuple[list[Id], list[str]]:
    """As given, and as text."""
    if isinstance(pool, str | bytes) or hasattr(pool, "columns") or not isinstance(pool, Iterable):
        raise BanditError("A pool is a list of ids, or a mapping from id to features.")
    given: list[Any] = list(pool)
    ids = list(map(key, given))
    if not ids:
        raise BanditError("The pool is empty.")
    if len(set(ids)) < len(ids):
        twice = next(id for id in ids if ids.count(id) > 1)
        raise BanditError(f"Article {twice!r} is in the pool twice.")
    return given, ids


def distinct_ids(articles: Any, key: Callable[[object], str]) -> tuple[list[str], Ints]:
    """As text, in the order that they first come, and each row's index into those."""
    articles = articles.tolist() if isinstance(articles, np.ndarray) else each(articles)
    if not PLAIN_IDS.issuperset(map(type, articles)):
        return _factorised(list(map(key, articles)))
    given, given_of = _factorised(articles)
    ids, id_of = _factorised(list(map(key, given)))
    return ids, id_of[given_of]


def _factorised(items: Sequence[_T]) -> tuple[list[_T], Ints]:
    codes = defaultdict[_T, int](count().__next__)
    found = np.fromiter(map(codes.__getitem__, items), np.int64, len(items))
    return list(codes), found


def vectors(rows: Any, what: str, encoder: "FeatureEncoder | None", of: str) -> Floats:
    """[row, feature]. `of` names the encoder's part, "context" or "article"."""
    if encoder and hasattr(rows, "columns"):
        rows = encoder.encode(of, rows)
    elif encoder and _are_cells(rows[0]):
        if not all(map(_are_cells, rows)):
            raise BanditError(f"{what} must be cells by column name, as in the first row.")
        rows = encoder.encode(of, rows)
    try:
        matrix = np.array(rows, np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        if encoder:
            raise BanditError(f"{what} must map the log's column names to cells.") from None
        alike = ", as long as the others" if len(rows) > 1 else ""
        raise BanditError(f"{what} must be a sequence of numbers{alike}.") from None
    if matrix.ndim != 2 or not 1 <= matrix.shape[1] <= MOST_FEATURES:
        raise BanditError(f"{what} must be a flat sequence of 1 to {MOST_FEATURES:,} numbers.")
    if not (finite := np.isfinite(matrix)).all():
        row, at = np.argwhere(~finite)[0]
        raise BanditError(f"{what} must be finite, and has {matrix[row, at]} at index {at}.")
    return matrix


def _are_cells(row: Any) -> bool:
    return hasattr(row, "keys")  # a Series too


def numbers(given: Any, what: str, low: float, high: float) -> Floats:
    if isinstance(given, list) and len(given) > 1 and PLAIN_NUMBERS.issuperset(map(type, given)):
        with suppress(BanditError, OverflowError):  # one by one then shows the bad one as given
            return numbers(np.fromiter(given, np.float64, len(given)), what, low, high)
    stored = isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind in "biuf"
    for one in (given.min(), given.max()) if stored else each(given):
        is_number = isinstance(one, _NUMBER_TYPES)
        if not (is_number and low <= one <= high):
            shown = one.item() if isinstance(one, np.generic) else one
            raise BanditError(f"{what} is a number from {low:g} to {high:g}, not {shown!r}.")
    return np.array(given, np.float64)


def column(given: Any, what: str, cells: bool = False) -> Any:
    """A batch's argument as something to slice by row. `cells` keeps a table's column names."""
    if hasattr(given, "to_numpy"):
        table = cells and hasattr(given, "columns") and len(given.columns)
        return given if table else given.to_numpy()
    if isinstance(given, np.ndarray) and given.ndim:
        return given
    if isinstance(given, str | bytes | Mapping | np.ndarray) or not isinstance(given, Iterable):
        raise BanditError(f"A batch's {what} are a sequence, with one for each row.")
    return list(given)


def each(rows: Any) -> Any:
    """A `column`'s rows."""
    return rows.to_dict("records") if hasattr(rows, "columns") else rows


def naming_the_row(check: Callable[[int], _T], rows: int) -> _T:
    """`check(rows)`, which checks the first so many. If it fails, says which row did it."""

    def refusal(first: int) -> BanditError | None:
        try:
            check(first)
        except BanditError as error:
            return error
        return None

    try:
        return check(rows)
    except BanditError:
        row = bisect_left(range(rows), True, key=lambda row: bool(refusal(row + 1)))
        raise BanditError(f"Row {row}, counting from 0: {refusal(row + 1)}") from None
