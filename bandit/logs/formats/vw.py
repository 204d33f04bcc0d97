"""Vowpal Wabbit's text.

In `cb_adf` an event is a `shared` line, a line for each action, and a blank line. In plain `cb`
it is one line.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, pairwise

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats.adf import (
    COSTS,
    Action,
    AdfEvent,
    action,
    chunks,
    numbered_event,
    other_problem,
)
from bandit.logs.formats.chunk import Chunk, Format, Lines
from bandit.logs.wording import quoted

FORMAT = Format("Vowpal Wabbit cb_adf text", COSTS, sparse=True, ragged=True)
PLAIN_FORMAT = FORMAT._replace(name="Vowpal Wabbit cb text")
MARK = "|"
SAMPLE_LINES = 1000
# A label's probability is told from the seconds of a clock, which may start a row of a table.
_STARTS = re.compile(
    r"\s*(shared\s*\|"
    r"|(\d+ +)*[^\s:|,;]*:[-+.\de]+:(0?\.\d+|[01](\.0*)?|[\d.]+e-\d+)( +\d+)*(\s+[^\s|]*)?\s*\|"
    r"|\|\w* [^|]*[^|\s]\s*$)",
    re.IGNORECASE,
)
_OTHER_PROBLEM = re.compile(
    r"\s*((ccb|slates) +(shared|action|slot)\b[^|]*|ca +[^\s|]+:[^\s|]+ *)\|", re.IGNORECASE
)
_PLAIN_LABEL = re.compile(r"\s*(\d+\s+)*[1-9]\d*:[^\s:|]+:")  # its actions count from 1
_NOT_A_WORD = re.compile(r"\W{0,2}\d|$|[-+]?(nan|inf|infinity)$", re.IGNORECASE)


def recognises(line: str) -> bool:
    return bool(_STARTS.match(line[:1000]) or _OTHER_PROBLEM.match(line[:1000]))


def read(lines: Lines, name: str) -> Iterator[Chunk]:
    sample = list(islice(lines, SAMPLE_LINES))
    for number, line in sample:
        if _OTHER_PROBLEM.match(line):
            raise BanditError(f"{name}, line {number}: {other_problem(line.split()[0].lower())}.")
    if _is_plain([line for _, line in sample]):
        return chunks(_plain_events(chain(sample, lines), name), PLAIN_FORMAT)
    return chunks(_events(chain(sample, lines), name), FORMAT)


def _is_plain(lines: list[str]) -> bool:
    """Most lines have a label, and no blank line stands between them."""
    labelled = [bool(_PLAIN_LABEL.match(line)) for line in lines]
    most = 2 * sum(labelled) > sum(bool(line.strip()) for line in lines)
    return most and any(map(all, pairwise(labelled)))


def _plain_events(lines: Lines, name: str) -> Iterator[AdfEvent | int]:
    for number, line in lines:
        try:
            if line.strip():
                head, body = _head_and_body(line)
                yield _plain_event(number, head, _features(body, "shared"))
        except ValueError as error:
            raise BanditError(
                f"{name}, line {number}: {error}. In cb text an event is one line, which starts "
                "with its action, cost and probability, like 2:-1:0.25 |User age:0.4"
            ) from None


def _plain_event(line: int, head: str, shared: dict[str, float]) -> AdfEvent | int:
    """Bare numbers beside the label are the other actions on offer."""
    if not (label := tag_and_label(head)[1]):
        return line
    words = head.split()
    if not head[-1].isspace() and words[-1].count(":") != 2:
        words.pop()  # a tag
    chosen = next(word for word in words if word.count(":") == 2).partition(":")[0]
    if not chosen.isdecimal():
        raise ValueError(f"{quoted(chosen)} is not an action's number")
    return numbered_event(line, shared, [int(w) for w in (chosen, *words) if w.isdecimal()], label)


def _head_and_body(line: str) -> tuple[str, str]:
    head, bar, body = line.partition("|")
    if not bar:
        raise ValueError(f"{quoted(line)} has no | before its features")
    return head, body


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
            elif shared is not None and not actions and number:
                raise BanditError(
                    f"{name}, line {number}: a blank line parts a shared line from its actions. "
                    "Remove it, since a blank line ends an event."
                )
            elif start:
                yield start
            shared, actions, labelled, start = None, [], None, 0
            continue
        start = start or number
        try:
            head, body = _head_and_body(line)
            if head.lower().split()[:1] == ["shared"]:
                if number > start:
                    raise ValueError("a shared line must start its event, after a blank line")
                shared = _features(body, "shared")
                continue
            tag, label = tag_and_label(head)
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


def tag_and_label(head: str) -> tuple[str, tuple[float, float] | None]:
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
            feature, colon, text = word.partition(":")
            is_word = colon and not _NOT_A_WORD.match(text)  # city:Oslo means city=Oslo
            feature, value = (f"{feature}={text}", 1.0) if is_word else _pair(word)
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
