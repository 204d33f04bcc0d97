"""Loading a user's own policies. Only a path that the user names is ever run."""

import inspect
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from bandit.errors import BanditError
from bandit.policies import catalogue, rules
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.models.plugin import Origin, PluginModel, blaming
from bandit.policies.policy import Parameter, Policy, Source

_METHODS = ("new_article", "score", "learn")
_RULES: dict[str, Any] = {
    "greedy": catalogue.EPSILON_GREEDY,
    "optimism": catalogue.UCB,
    "sampling": catalogue.THOMPSON,
    "inverse gap": catalogue.INVERSE_GAP_WEIGHTING,
}


def load_plugin(path: str | os.PathLike[str]) -> list[str]:
    """Runs the Python file at `path`, catalogues its policies, and returns their names."""
    try:
        code = Path(path).read_bytes()
    except OSError as error:
        raise BanditError(f"Cannot read the plugin {path}: {error.strerror}.") from None
    return load_source(Source(Path(path).name, code))


def load_source(source: Source) -> list[str]:
    module = ModuleType(f"newsbandit_plugin_{Path(source.name).stem}")
    sys.modules[module.__name__] = module  # as an import would, which dataclasses rely on
    with blaming("The plugin", source.name):
        exec(compile(source.code, source.name, "exec", dont_inherit=True), vars(module))
    policies = [
        _describe(own, source)
        for name, own in vars(module).items()
        if inspect.isclass(own) and own.__module__ == module.__name__
        if not name.startswith("_") and any(hasattr(own, method) for method in _METHODS)
    ]
    if not policies:
        raise BanditError(f"{source.name} has no class with the methods {', '.join(_METHODS)}.")
    CATALOGUE.update({policy.name: policy for policy in policies})
    return [policy.name for policy in policies]


def _describe(own: Any, source: Source) -> Policy:
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", own.__name__).lower()
    where = f"{own.__name__} in {source.name}"
    if name in CATALOGUE and getattr(CATALOGUE[name].plugin, "name", None) != source.name:
        raise BanditError(f"There is already a policy {name}. Give {where} another name.")
    if missing := [method for method in _METHODS if not hasattr(own, method)]:
        raise BanditError(f"{where} has no method {missing[0]}.")
    if own.__init__ is not object.__init__:
        raise BanditError(
            f"{where} has an __init__, whose work would not be saved. Make parameters class "
            "attributes, and return state from new_article or new_shared."
        )
    parameters = _parameters(own, where)
    rule, strength = rules.own, []
    if not hasattr(own, "chances"):
        kind = "sampling" if hasattr(own, "draw") else getattr(own, "rule", "optimism")
        if not isinstance(kind, str) or kind not in _RULES:
            raise BanditError(f"The rule of {where} is one of {', '.join(_RULES)}, not {kind!r}.")
        rule, (usual,) = _RULES[kind]
        if not hasattr(own, "draw"):
            strength = [replace(usual, default=parameters.pop(usual.name, usual).default)]
    return Policy(
        name,
        (inspect.getdoc(own) or f"Your own, from {source.name}.").splitlines()[0],
        PluginModel,
        rule,
        tuple(strength),
        tuple(parameters.values()),
        {"_origin": Origin(own, name, source.name)},
        usual=True,
        shares=hasattr(own, "new_shared"),
        plugin=source,
    )


def _parameters(own: type, where: str) -> dict[str, Parameter]:
    """Its lower-case class attributes that are numbers, in the order written."""
    names = dict.fromkeys(name for base in own.__mro__[::-1] for name in vars(base))
    return {
        name: Parameter(name, f"A parameter of {where}.", float(v), -1e9, 1e9, type(v) is int)
        for name in names
        if name.islower() and name[0] != "_" and type(v := getattr(own, name)) in (int, float)
    }
