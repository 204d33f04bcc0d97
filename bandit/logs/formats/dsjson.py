"""Vowpal Wabbit's DSJSON: an object a line, with the actions in `c._multi`."""

import sys
import unicodedata
from collections.abc import Iterator
from typing import Any

from bandit.errors import BanditError
from bandit.logs.formats import jsonl
from bandit.logs.formats.adf import COSTS, AdfEvent, action, chunks
from bandit.logs.formats.chunk import Chunk, Format, Lines
from bandit.logs.wording import quoted

FORMAT = Format("Vowpal Wabbit DSJSON", COSTS, sparse=True, ragged=True)
MARK = jsonl.MARK


def recognises(line: str) -> bool:
    return jsonl.recognises(line) and ('"_multi"' in line or '"_label_cost"' in line)


def read(lines: Lines, name: str) -> Iterator[Chunk]:
    return chunks(_events(lines, name), FORMAT)


def _events(lines: Lines, name: str) -> Iterator[AdfEvent | int]:
    for number, event, _ in jsonl.objects(lines, name):
        try:
            # `_skipLearn` marks a decision that was never shown.
            labelled = event.get("_label_cost") is not None and not event.get("_skipLearn")
            yield _event(number, event) if labelled else number
        except ValueError as error:
            raise BanditError(f"{name}, line {number}: {error}.") from None


def _event(line: int, event: dict[str, Any]) -> AdfEvent:
    context = event.get("c")
    offered = context.get("_multi") if isinstance(context, dict) else None
    if not isinstance(offered, list) or not all(isinstance(one, dict) for one in offered):
        raise ValueError("c._multi must list the actions, each as an object")
    if event.get("pdrop"):
        raise ValueError(
            "pdrop says that events were dropped, which would bias the estimates. Export the log "
            "without dropping any, or remove pdrop if they were dropped at random"
        )
    # `a` and `p` list the chosen action first, and `a` counts from 1.
    chosen = _label(event, "_labelIndex", "a") - ("_labelIndex" not in event)
    if chosen not in range(len(offered)):
        raise ValueError(
            f"the chosen action's index is {chosen:g}, but c._multi has {len(offered)} actions, "
            "counted from 0"
        )
    tags = ("" if one.get("_tag") is None else str(one["_tag"]) for one in offered)
    return AdfEvent(
        line,
        _features(context, "c"),
        [action(tag, _features(one, "action")) for tag, one in zip(tags, offered, strict=True)],
        int(chosen),
        _number(event["_label_cost"], "_label_cost"),
        _label(event, "_label_probability", "p"),
        str(event["Timestamp"]) if event.get("Timestamp") else None,
    )


def _features(value: Any, name: str, top: bool = True) -> dict[str, float]:
    """An object is a namespace. Keys that start with an underscore are not features."""
    found: dict[str, float] = {}
    if isinstance(value, dict):
        for key, inner in value.items():
            if key == "_text":
                found |= {f"{name}.{word}": 1.0 for word in str(inner).split()}
            elif not key.startswith("_"):
                own = top and isinstance(inner, dict | list)
                found |= _features(inner, key if own else f"{name}.{key}", top=False)
    elif isinstance(value, list):
        for at, inner in enumerate(value, 1):
            part = name if isinstance(inner, dict | str) else f"{name}.{at}"
            found |= _features(inner, part, top=False)
    elif isinstance(value, str):
        if text := unicodedata.normalize("NFC", value.strip()):
            found[f"{name}={text}"] = 1.0
    elif value is not None:
        found[name] = _number(value, name)
    return found


def _label(event: dict[str, Any], key: str, or_first_of: str) -> float:
    if key in event:
        return _number(event[key], key)
    listed = event.get(or_first_of)
    if not isinstance(listed, list) or not listed:
        raise ValueError(f"the label has no {key}")
    return _number(listed[0], or_first_of)


def _number(value: Any, key: str) -> float:
    if not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise ValueError(f"{quoted(key)} must be a number, not {quoted(value)}")
    return float(value)
