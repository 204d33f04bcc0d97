"""Yahoo's Today Module logs, R6A and R6B: `time shown click |user features |id features |id...`"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells
from bandit.logs.formats.chunk import CHUNK_CHARACTERS, Chunk, Format, Lines, SparseRows, chunk_rows
from bandit.logs.wording import quoted

FORMAT = Format("a Yahoo Today Module log", uniform=True, sparse=True, ragged=True)
MARK = "|"
NAMES = ["timestamp", "article", "click", "pool"]
CONSTANT = 1
SPACE = "[ \t]"
FEATURE = r"[0-9]{1,6}(:[-+]?([0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(e[-+]?[0-9]{1,2})?)?"
EVENT = rf"^{SPACE}*[0-9]{{1,19}}{SPACE}+[!-{{}}~]+{SPACE}+[01]{SPACE}+\|user"
READER = rf"{EVENT}({SPACE}+{FEATURE})*{SPACE}*$"
EXAMPLE = "1241160900 a 0 |user 2:0.4 1:1 |a 2:0.3 1:1 |b 2:0.9 1:1"


def recognises(line: str) -> bool:
    return bool(re.match(r"\s*\d+\s+\S+\s+\S+\s*\|user\s", line, re.IGNORECASE))


@dataclass
class _Pools:
    """A chunk's pools. Each is parsed once, which is where nearly all of a line's text is."""

    codes: dict[str, int] = field(default_factory=dict)
    ids: list[str] = field(default_factory=list)
    features: dict[str, dict[str, float]] = field(default_factory=dict)
    characters: int = 0
    _id_of: dict[str, str] = field(default_factory=dict)

    def code(self, text: str, where: str) -> int:
        if text not in self.codes:
            self.codes[text] = len(self.ids)
            self.ids.append("|".join(self._id(one, where) for one in text.split("|")))
            self.characters += len(text)
        return self.codes[text]

    def _id(self, article: str, where: str) -> str:
        if article in self._id_of:
            return self._id_of[article]
        id, *listed = article.split() or [""]
        if not id or not all(re.fullmatch(FEATURE, one, re.IGNORECASE) for one in listed):
            raise BanditError(
                f"{where}: {quoted('|' + article)} is not an article's id and its features. "
                f"A line looks like {EXAMPLE}"
            )
        pairs = (one.partition(":") for one in listed)
        values = {int(number): float(value or 1) for number, _, value in pairs}
        # One article of the real R6A has a stray feature and nothing else, not even the constant.
        if values.pop(CONSTANT, None) is None and len(values) == 1:
            values = {}
        if not self.features.get(id):
            self.features[id] = {f"article.{number}": value for number, value in values.items()}
        self._id_of[article] = id
        return id


def read(lines: Lines, name: str) -> Iterator[Chunk]:
    while chunk := _next_chunk(lines, name):
        yield chunk


def _next_chunk(lines: Lines, name: str) -> Chunk | None:
    numbers, heads, pool_of = [], [], []
    pools, latest, code, most = _Pools(), "\n", 0, chunk_rows(20)
    characters = 0
    for number, line in lines:
        cut = line.find("|", line.find("|") + 1)
        if cut < 0:
            if line.strip():
                raise _not_an_event(f"{name}, line {number}", line)
            continue
        if (pool := line[cut + 1 :]) != latest:
            latest, code = pool, pools.code(pool, f"{name}, line {number}")
        numbers.append(number)
        heads.append(line[:cut])
        pool_of.append(code)
        characters += cut
        if len(heads) == most or characters + pools.characters > CHUNK_CHARACTERS:
            break
    if not heads:
        return None
    text = pa.array(heads, cells.TEXT)
    if not (sound := cells.matches(text, READER)).all():
        bad = int(sound.argmin())
        raise _not_an_event(f"{name}, line {numbers[bad]}", heads[bad])
    words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(text))
    time, shown, click = (pc.list_element(words, at) for at in range(3))
    offered = pa.DictionaryArray.from_arrays(np.array(pool_of), pa.array(pools.ids, cells.TEXT))
    columns = [time.cast(pa.float64()), shown, click.cast(pa.int8()), offered]
    readers = _readers(pc.list_slice(words, 4))
    return Chunk(FORMAT, NAMES, columns, np.array(numbers), readers, pools.features)


def _readers(listed: pa.ListArray) -> SparseRows:
    """R6A lists `number:value`, and R6B only the numbers of the features that are 1."""
    pairs = pc.split_pattern(listed.flatten(), ":")
    starts = pairs.offsets.to_numpy()
    parsed = pairs.values.cast(pa.float64()).to_numpy()
    numbers = parsed[starts[:-1]].astype(np.int32)
    values = np.where(np.diff(starts) == 2, parsed[starts[1:] - 1], 1.0)
    kept = numbers != CONSTANT  # every context is given one
    sizes = np.bincount(pc.list_parent_indices(listed).to_numpy()[kept], minlength=len(listed))
    coded = pa.array(numbers[kept]).dictionary_encode()
    names = [f"user.{number}" for number in coded.dictionary.to_pylist()]
    return SparseRows(names, sizes, coded.indices.to_numpy(), values[kept])


def _not_an_event(where: str, line: str) -> BanditError:
    bad = [word for word in line.split()[4:] if not re.fullmatch(FEATURE, word, re.IGNORECASE)]
    problem = f"{quoted(line)} is not a time, an article, a click of 0 or 1, a reader and a pool"
    if bad and re.match(EVENT, line, re.IGNORECASE):
        problem = f"{quoted(bad[0])} is not a feature of the reader"
    return BanditError(f"{where}: {problem}. A line looks like {EXAMPLE}")
