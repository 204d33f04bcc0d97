"""Policy specs: `name` or `name:key=value,key=value`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bandit.errors import BanditError
from bandit.policies.catalogue import CATALOGUE, Parameter, Policy
from bandit.policies.contract import Model, Shape
from bandit.policies.rules import Rule

MOST_POLICIES = 32


@dataclass(frozen=True)
class Spec:
    text: str
    """As it was given."""
    policy: Policy
    values: Mapping[str, float | str]
    """Every parameter, with defaults filled in."""

    @property
    def canonical(self) -> str:
        """The same text for every spelling of this spec, and free of the defaults."""
        return write_spec(self.policy.name, self.values)

    def rule(self) -> Rule:
        return self.policy.rule(**self._values_of(self.policy.rule_parameters))

    def model(self, shape: Shape) -> Model:
        settings = self._values_of(self.policy.model_parameters)
        return self.policy.model.create(shape, **settings, **self.policy.model_settings)

    def _values_of(self, parameters: Iterable[Parameter]) -> dict[str, float | str]:
        return {parameter.name: self.values[parameter.name] for parameter in parameters}


def write_spec(name: str, values: Mapping[str, float | str]) -> str:
    settings = ",".join(
        f"{key}={value if isinstance(value, str) else repr(value).removesuffix('.0')}"
        for key, value in values.items()
    )
    return f"{name}:{settings}" if settings else name


def parse_spec(text: str) -> Spec:
    if not isinstance(text, str):
        raise BanditError(f"A policy spec is text such as 'linucb:alpha=0.3', not {text!r}.")
    name, _, settings = text.partition(":")
    policy = CATALOGUE.get(name.strip().lower())
    if policy is None:
        raise BanditError(f"There is no policy {name!r}. Choose from: {', '.join(CATALOGUE)}.")
    names = [parameter.name for parameter in policy.parameters]
    given: dict[str, str] = {}
    for setting in filter(str.strip, settings.split(",")):
        key, equals, value = (part.strip() for part in setting.partition("="))
        key = key.lower()
        if not equals:
            raise BanditError(
                f"In {text!r}, {setting!r} is not key=value. Write it like linucb:alpha=0.3, "
                "with a point for decimals."
            )
        if key not in names:
            takes = ", ".join(names) or "none"
            raise BanditError(f"{policy.name} has no parameter {key!r}. It takes {takes}.")
        if key in given:
            raise BanditError(f"{text!r} sets {key} twice.")
        given[key] = value
    values = {p.name: _value(policy, p, given.get(p.name)) for p in policy.parameters}
    return Spec(text, policy, values)


def parse_line_up(texts: str | Iterable[str]) -> list[Spec]:
    specs = [parse_spec(text) for text in ([texts] if isinstance(texts, str) else texts)]
    if not 1 <= len(specs) <= MOST_POLICIES:
        raise BanditError(f"Choose from 1 to {MOST_POLICIES} policies, not {len(specs)}.")
    return specs


def check_simulated_ids(specs: Iterable[Spec]) -> None:
    """An id that no story can have would make `fixed` play at random without a word."""
    for spec in specs:
        if not re.fullmatch(r"[1-9][0-9]*", str(spec.values.get("article", 1))):
            raise BanditError(
                f"{spec.text} names no story. Simulated stories are numbered from 1 as they arrive."
            )


def _value(policy: Policy, parameter: Parameter, text: str | None) -> float | str:
    if parameter.default is None:
        if not text:
            raise BanditError(
                f"{policy.name} needs {parameter.name}, as in {policy.name}:{parameter.name}=7."
            )
        return text
    if text is None:
        return parameter.default
    try:
        value = float(text)
    except ValueError:
        raise BanditError(f"{parameter.name} must be a number, not {text!r}.") from None
    if not parameter.low <= value <= parameter.high:
        raise BanditError(
            f"{parameter.name} must be from {parameter.low:g} to {parameter.high:g}, not {text}."
        )
    return value
