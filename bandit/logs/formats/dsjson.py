"""Vowpal Wabbit's JSON: an object a line, with the actions in `_multi`. DSJSON wraps it in `c`."""

import math
import re
import sys
import unicodedata
from collections.abc import Iterator
from typing import Any

from bandit.errors import BanditError
from bandit.logs.formats import jsonl, vw
from bandit.logs.formats.adf import COSTS, AdfEvent, action, chunks, numbered_event, other_problem
from bandit.logs.formats.chunk import Chunk, Format, Lines
from bandit.logs.wording import quoted

FORMAT = Format("Vowpal Wabbit JSON or DSJSON", COSTS, sparse=True, ragged=True)
MARK = jsonl.MARK
_KEYS = re.compile(r'"_(multi|slots|label_cost|label_ca)"|"_label"\s*:\s*(\{|"\d+:)', re.IGNORECASE)

Object = dict[str, Any]


def recognises(line: str) -> bool:
    return jsonl.recognises(line) and bool(_KEYS.search(line))


def read(lines: Lines, name: str) -> Iterator[Chunk]:
    return chunks(_events(lines, name), FORMAT)


def _events(lines: Lines, name: str) -> Iterator[AdfEvent | int]:
    # Vowpal Wabbit passes over other lines, such as checkpoints. Here they count as unlabelled.
    kept = ((at, "{}" if _is_no_event(line) else line) for at, line in lines)
    for number, event, _ in jsonl.objects(kept, name):
        try:
            yield _event(number, event)
        except ValueError as error:
            raise BanditError(f"{name}, line {number}: {error}.") from None


def _is_no_event(line: str) -> bool:
    return line.lstrip()[:1] not in ("{", "") and not _KEYS.search(line)


def _event(line: int, event: Object) -> AdfEvent | int:
    wrapped = "_multi" not in event and isinstance(event.get("c"), dict)
    context = event["c"] if wrapped else event
    offered: Any = context.get("_multi")
    listed = isinstance(offered, list) and all(isinstance(one, dict) for one in offered)
    if "_label_ca" in event:
        raise ValueError(other_problem("ca"))
    if "_slots" in context or "_outcomes" in event:
        slates = listed and any("_slot_id" in one for one in offered)
        raise ValueError(other_problem("slates" if slates else "ccb"))
    label = _label(event)
    if listed and not label:
        own = [(at, its) for at, one in enumerate(offered) if (its := _label(one))]
        if own[1:]:
            raise ValueError("several actions have a label, and only the chosen one may")
        label = own[0][1] | {"_labelindex": own[0][0]} if own else {}
    if not label or event.get("_skipLearn"):  # which marks a decision that was never shown
        return line
    cost, shared = _field(label, "_label_cost"), _features(context, "c")
    if not wrapped and offered is None and "_labelindex" not in label:
        chosen, probability = _field(label, "_label_Action"), _field(label, "_label_probability")
        return numbered_event(line, shared, [int(chosen)], (cost, probability))
    if not listed:
        raise ValueError(f"{'c.' * wrapped}_multi must list the actions, each as an object")
    actions = [action(_tag(one), _features(one, "action")) for one in offered]
    if wrapped and "_labelindex" not in label and (ranked := _numbers(event, "a")):
        label["_labelindex"] = ranked[0] - 1
    chosen = _field(label, "_labelIndex")
    if chosen not in range(len(offered)):
        raise ValueError(
            f"the chosen action's index is {chosen:g}, but {'c.' * wrapped}_multi has "
            f"{len(offered)} actions, counted from 0"
        )
    found = AdfEvent(line, shared, actions, int(chosen), cost, math.nan)
    if wrapped:
        return _as_served(found, event, label)
    return found._replace(probability=_field(label, "_label_probability"))


def _as_served(found: AdfEvent, event: Object, label: Object) -> AdfEvent:
    """Adds what the decision service writes around the context."""
    if (real := event.get("_original_label_cost")) is not None and not math.isclose(
        _number(real, "_original_label_cost"), found.cost, rel_tol=1e-5
    ):
        raise ValueError(
            "_label_cost differs from _original_label_cost, as in Apprentice mode. There a label "
            "says whether the choice matched the baseline, and readers saw only the baseline. "
            "Export events that were served in Online mode"
        )
    dropped = _number(event.get("pdrop") or 0, "pdrop")
    if not 0 <= dropped < 1:
        raise ValueError(f"pdrop must be at least 0 and under 1, not {dropped:g}")
    # `a` counts from 1, and `p` is in its order, which starts with the chosen action.
    ranked, chances = _numbers(event, "a"), _numbers(event, "p")
    paired = len(ranked) == len(chances) and min(ranked, default=0) >= 1
    chance_of = dict(zip(ranked, chances, strict=True)) if paired else {}
    # Some writers multiply `_label_probability` by 1 - pdrop, so `p` comes first.
    probability = chance_of.get(found.chosen + 1)
    if probability is None:
        if dropped and not chances:
            raise ValueError("with pdrop, only p gives the propensity. Export the log with p")
        from_p = chances and (dropped or "_label_probability" not in label)
        probability = chances[0] if from_p else _field(label, "_label_probability")
    elif "_label_probability" in label and _field(label, "_label_probability") > probability + 0.01:
        raise ValueError(
            f"_label_probability is {label['_label_probability']}, but p gives the chosen action "
            f"{probability:g}. List p in the order of a"
        )
    places = range(len(found.actions))  # an action with no chance was not on offer
    kept = [at for at in places if chance_of.get(at + 1) != 0 or at == found.chosen]
    return found._replace(
        actions=[found.actions[at] for at in kept],
        chosen=kept.index(found.chosen),
        probability=probability,
        time=str(event["Timestamp"]) if event.get("Timestamp") else None,
        weight=1 / (1 - dropped),
    )


def _tag(one: Object) -> str:
    return "" if one.get("_tag") is None else str(one["_tag"])


def _label(holder: Object) -> Object:
    """Its fields as `_label_cost` and so on, in lower case. Empty if it has no cost."""
    label = {key.lower(): value for key, value in holder.items() if key.startswith("_label")}
    whole = label.get("_label")
    if isinstance(whole, str) and (pair := vw.tag_and_label(whole + " ")[1]):
        number = whole.partition(":")[0].strip()
        whole = {"cost": pair[0], "probability": pair[1]}
        whole["action"] = int(number) if number.isdecimal() else number
    if isinstance(whole, dict):
        label |= {f"_label_{key.lower()}": value for key, value in whole.items()}
    return {} if label.get("_label_cost") is None else label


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


def _field(label: Object, key: str) -> float:
    if key.lower() not in label:
        raise ValueError(f"the label has no {key}")
    return _number(label[key.lower()], key)


def _numbers(event: Object, key: str) -> list[float]:
    listed = event.get(key)
    return [_number(one, key) for one in listed] if isinstance(listed, list) else []


def _number(value: Any, key: str) -> float:
    if not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise ValueError(f"{quoted(key)} must be a number, not {quoted(value)}")
    return float(value)
