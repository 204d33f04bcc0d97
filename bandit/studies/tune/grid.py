"""The settings that Tune tries."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from bandit.errors import BanditError
from bandit.policies.policy import Parameter
from bandit.policies.spec import Spec, parse_spec, write_spec
from bandit.text import refuse_decimal_comma

MOST_POINTS = 400
Asked = Mapping[str, Sequence[float | str] | None]
"""Values by parameter. None, or no values, stands for the usual ones."""


class Grid(NamedTuple):
    axes: dict[str, list[float]]
    specs: list[Spec]
    """With the last axis changing fastest."""


def tunable(spec: Spec) -> dict[str, Parameter]:
    return {p.name: p for p in spec.policy.parameters if p.default is not None}


def usual_values(spec: Spec, name: str) -> list[float]:
    parameter, centre = tunable(spec)[name], float(spec.values[name]) or 1.0
    values = parameter.grid or [float(f"{centre * 2**power:.3g}") for power in range(-3, 4)]
    values = [round(value) if parameter.whole else value for value in values]
    return sorted({float(v) for v in values if parameter.low <= v <= parameter.high})


def parse_grid(texts: Iterable[str]) -> dict[str, list[str]]:
    """Reads KEY=V1,V2 texts."""
    grid: dict[str, list[str]] = {}
    for text in texts:
        key, _, values = text.partition("=")
        if (key := key.strip().lower()) in grid:
            raise BanditError(f"The grid has {key} twice. Give its values together.")
        grid[key] = found = re.findall(r"[^\s,;]+", values)
        mixed = re.search(r"\d,\d", values) and re.search(r"[\s;]\d", values.strip())
        halves = len(set(found)) < len(found) or any(re.match(r"0\d", value) for value in found)
        if "." not in values and (mixed or halves):
            raise BanditError(
                f"Write each value of {key} once, with a point for decimals and no comma "
                "inside it, as in 0.5,1000."
            )
    return grid


def parse_grid_fields(fields: Mapping[str, str]) -> dict[str, list[str]]:
    """Reads a form's text for each parameter."""
    for key, text in fields.items():
        refuse_decimal_comma(key, text)
    return parse_grid(map("=".join, fields.items()))


def make_grid(spec: Spec, asked: Asked | None) -> Grid:
    """With nothing asked, it sweeps the policy's first parameter."""
    name, parameters = spec.policy.name, tunable(spec)
    if not parameters:
        raise BanditError(f"{name} has nothing to tune.")
    asked = asked or {next(iter(parameters)): None}
    if len(asked) > 2:
        raise BanditError(f"Tune sweeps one or two parameters, not {len(asked)}.")
    axes = {}
    for key, given in asked.items():
        if key not in parameters:
            raise BanditError(f"{name} has no parameter {key!r}. It takes {', '.join(parameters)}.")
        if given is not None and (isinstance(given, str) or not isinstance(given, Iterable)):
            raise BanditError(f"The grid takes a list of values for {key}, not {given!r}.")
        specs = [parse_spec(f"{name}:{key}={value}") for value in (() if given is None else given)]
        axes[key] = sorted({float(one.values[key]) for one in specs}) or usual_values(spec, key)
    if (count := math.prod(map(len, axes.values()))) > MOST_POINTS:
        raise BanditError(f"The grid has {count:,} points, and the limit is {MOST_POINTS}.")

    def at(point: Sequence[float]) -> Spec:
        values = {**spec.values, **dict(zip(axes, point, strict=True))}
        shown = {k: v for k, v in values.items() if k in axes or v != spec.policy.defaults[k]}
        return parse_spec(write_spec(name, shown))

    return Grid(axes, [at(point) for point in product(*axes.values())])
