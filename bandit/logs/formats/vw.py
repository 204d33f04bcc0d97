"""Vowpal Wabbit's `cb_adf` text: a `shared` line, a line for each action, and a blank line."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats.adf import COSTS, Action, AdfEvent, action, chunks
from bandit.logs.formats.chunk import Chunk, Format, Lines
from bandit.logs.wording import quoted

FORMAT = Format("Vowpal Wabbit cb_adf text", COSTS, sparse=True, ragged=True)
MARK = "|"
# A label's probability is told from the seconds of a clock, which may start a row of a table.
_STARTS = re.compile(
    r"\s*(shared\s*\||[^\s:|,;]*:[-+.\de]+:(0?\.\d+|[01](\.0*)?|[\d.]+e-\d+)(\s+[^\s|]*)?\s*\|"
    r"|\|\w* [^|]*[^|\s]\s*$)",
    re.IGNORECASE,
)


def recognises(line: str) -> bool:
    return bool(_STARTS.match(line[:1000]))


def read(lines: Lines, name: str) -> Iterator[Chunk]:
    return chunks(_events(lines, name), FORMAT)


def _events(lines: Lines, name: str) -> Iterator[AdfEvent | int]:
    # Most lines have been seen before.
    parse_action = lru_cache(4096)(lambda tag, body: action(tag, _features(body, "action")))
    shared: dict[str, float] | None = None
    actions: list[Action] = []
    labelled, start = None, 0
    for number, line in chain(lines, [(0, "")]):
        if not line.strip():
            if labelled:
                yield AdfEvent(labelled[0], shared or {}, actions, *labelled[1:])
            elif start:
                yield start
            shared, actions, labelled, start = None, [], None, 0
            continue
        start = start or number
        try:
            head, bar, body = line.partition("|")
            if not bar:
                raise ValueError(f"{quoted(line)} has no | before its features")
            if head.lower().split()[:1] == ["shared"]:
                if number > start:
                    raise ValueError("a shared line must start its event, after a blank line")
                shared = _features(body, "shared")
                continue
            tag, label = _tag_and_label(head)
            if label and labelled:
                raise ValueError("this event already has a label, or a blank line is missing")
            if len(actions) == limits.POOL_SIZE:
                raise ValueError(f"an event may have at most {limits.POOL_SIZE:,} actions")
            if label:
                labelled = (number, len(actions), *label)
            actions.append(parse_action(tag, body))
        except ValueError as error:
            raise BanditError(
                f"{name}, line {number}: {error}. In cb_adf text an event has a line for each "
                "action, and the chosen one starts like 0:-1:0.25 |Action topic=sport"
            ) from None


def _tag_and_label(head: str) -> tuple[str, tuple[float, float] | None]:
    """A label is `number:cost:probability`. A tag touches the bar, is quoted, or is a word."""
    tag, label = "", None
    words = head.split()
    for at, word in enumerate(words):
        touches = at == len(words) - 1 and not head[-1].isspace()
        if '"' in word or (tag and not touches and ":" not in word and word[0] != "'"):
            raise ValueError(f"{quoted(head.strip())} is not a label and a tag")
        if word.startswith("'") or (touches and (at or word.count(":") != 2)):
            tag = word.removeprefix("'")
        elif word.count(":") == 2 and not label:
            named, cost, probability = word.split(":")
            tag = tag if named.isdecimal() else named
            label = _number(cost, word), _number(probability, word)
        elif ":" in word:
            raise ValueError(f"{quoted(head.strip())} is not a label with a cost and a probability")
        elif not word.isdecimal():
            tag = word
    return tag, label


def _features(body: str, unnamed: str) -> dict[str, float]:
    """By `namespace.name`. A namespace touches its bar, and may carry a weight."""
    found: dict[str, float] = {}
    for section in body.split("|"):
        words = section.split()
        space, weight = _pair(words.pop(0)) if section[:1].strip() else ("", 1.0)
        for at, word in enumerate(words):
            feature, value = _pair(word)
            key = f"{space or unnamed}.{feature or at + 1}"
            found[key] = found.get(key, 0.0) + weight * value
            if not math.isfinite(found[key]):
                raise ValueError(f"{quoted(word)} is too large")
    return found


def _pair(word: str) -> tuple[str, float]:
    name, colon, value = word.partition(":")
    return name, _number(value, word) if colon else 1.0


def _number(text: str, word: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{quoted(text)} in {quoted(word)} is not a number")
    return number
