"""Policy specs: `name` or `name:key=value,key=value`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from bandit.errors import BanditError
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.contract import Model, Shape
from bandit.policies.plugins import load_source
from bandit.policies.policy import Parameter, Policy, Source
from bandit.policies.rules import Rule

MOST_POLICIES = 32
COLUMN = "column"
"""The name in the spec of a ranker that a log's column stands for."""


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

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker is sent the spec's text, and any plugin's code."""
        return _received, (self.text, self.canonical, self.policy.plugin)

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


def policy_name(text: str) -> str:
    """Of a spec that need not be in the catalogue."""
    return text.partition(":")[0].strip().lower()


def parse_spec(text: str) -> Spec:
    if not isinstance(text, str):
        raise BanditError(f"A policy spec is text such as 'linucb:alpha=0.3', not {text!r}.")
    name, _, settings = text.partition(":")
    policy = CATALOGUE.get(policy_name(text))
    if policy is None and policy_name(text) == COLUMN:
        raise BanditError(f"{text} is a column of a log, so it can only be replayed.")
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


def parse_line_up(texts: Iterable[Any], parse: Callable[[Any], Spec] = parse_spec) -> list[Spec]:
    specs = [parse(text) for text in ([texts] if isinstance(texts, str) else texts)]
    if not 1 <= len(specs) <= MOST_POLICIES:
        raise BanditError(f"Choose from 1 to {MOST_POLICIES} policies, not {len(specs)}.")
    return specs


def saved_spec(text: str, canonical: str, plugin: str | None) -> Spec:
    """The canonical spec keeps its meaning if a later version changes a default.

    A policy whose plugin is not loaded gets a stand-in, so that its run can still be read.
    """
    name = policy_name(canonical)
    try:
        if plugin and not (name in CATALOGUE and CATALOGUE[name].plugin):
            raise BanditError(f"That file is not loaded. Start with --plugin {plugin} to go on.")
        return replace(parse_spec(canonical), text=text)
    except BanditError as error:
        if not plugin:
            raise
        refusal = f"{text} came from the plugin {plugin}. {error}"
        return Spec(text, replace(CATALOGUE["random"], name=name, refusal=refusal), {})


def _received(text: str, canonical: str, plugin: Source | None) -> Spec:
    if plugin and all(policy.plugin != plugin for policy in list(CATALOGUE.values())):
        load_source(plugin)
    return saved_spec(text, canonical, plugin and plugin.name)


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
    if parameter.whole and value % 1:
        raise BanditError(f"{parameter.name} must be a whole number, not {text}.")
    return value


def check_fixed(specs: Iterable[Spec], is_offered: Callable[[str], object], otherwise: str) -> None:
    """`fixed` plays at random while its article is away, so a mistyped id would go unnoticed."""
    for spec in specs:
        if spec.policy.name == "fixed" and not is_offered(str(spec.values["article"])):
            raise BanditError(f"{spec.text} names {otherwise}.")
