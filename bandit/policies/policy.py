"""What the catalogue says of a policy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bandit.policies.contract import Model
from bandit.policies.rules import Rule


@dataclass(frozen=True)
class Parameter:
    name: str
    help: str
    default: float | None = None
    """None for text that must be given."""
    low: float = 0.0
    high: float = 1e6
    whole: bool = False
    grid: tuple[float, ...] = ()
    """What Tune tries unless told otherwise. With none, it halves and doubles the value."""


class Source(NamedTuple):
    """A plugin's file, as it was when it was loaded."""

    name: str
    code: bytes


@dataclass(frozen=True)
class Policy:
    name: str
    summary: str
    model: type[Model]
    rule: Callable[..., Rule]
    rule_parameters: tuple[Parameter, ...] = ()
    model_parameters: tuple[Parameter, ...] = ()
    model_settings: dict[str, Any] = field(default_factory=dict)
    """Passed to the model, and not the user's to change."""
    usual: bool = False
    """Offered first in the dashboard."""
    learns: bool = True
    contextual: bool = True
    has_width: bool = True
    shares: bool = False
    """Whether what one article teaches carries over to others."""
    plugin: Source | None = None
    refusal: str | None = None
    """Why it cannot run, if it only stands in for a plugin's policy that is not loaded."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.rule_parameters + self.model_parameters

    @property
    def defaults(self) -> dict[str, float | str]:
        return {p.name: "1" if p.default is None else p.default for p in self.parameters}

    @property
    def reads_article_features(self) -> bool:
        return self.shares or self.plugin is not None

    @property
    def has_ellipsoid(self) -> bool:
        return hasattr(self.model, "fit")
