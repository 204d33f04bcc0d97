"""The command and the Python that repeat a sweep."""

import json
import shlex
from typing import Any

from bandit.environments.loading import built_in_scenarios, load_scenario
from bandit.environments.scenario import Scenario
from bandit.logs.roles import joined_names
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import policy_name
from bandit.studies.requests import TuneRequest

FILE_STEM = "scenario"
_NOT_SETTINGS = {"name", "description", "line_up", "visits"}


def needs_file(request: TuneRequest) -> bool:
    """Whether its scenario must be saved under FILE_STEM first."""
    source = request.source
    return isinstance(source, Scenario) and _source(request)[0] == [FILE_STEM + source.suffix]


def command(request: TuneRequest) -> str:
    source, settings = _source(request)
    words = ["newsbandit", "tune", *source, "-p", request.policy]
    for key, values in request.grid.items():
        words += ["--grid", f"{key}={_listed(values)}"]
    for key, value in settings.items():
        words += ["--set", f"{key}={json.dumps(value)}"]
    for key, value in _options(request).items():
        text = joined_names(value) if isinstance(value, list | tuple) else str(value)
        option = f"--{key.replace('_', '-')}"
        words += [option] if value is True else [option, text]
    plugin = _plugin(request)
    return shlex.join(words + (["--plugin", plugin] if plugin else []))


def python(request: TuneRequest) -> str:
    source, settings = _source(request)
    options = _options(request) | ({"settings": settings} if settings else {})
    grid = ", ".join(f"{key!r}: [{_listed(values, ', ')}]" for key, values in request.grid.items())
    arguments = [
        repr(source[0] if len(source) == 1 else source),
        repr(request.policy),
        f"grid={{{grid}}}",
        *(f"{key}={value!r}" for key, value in options.items()),
    ]
    loading = f"bandit.load_plugin({plugin!r})\n" if (plugin := _plugin(request)) else ""
    call = "".join(f"    {argument},\n" for argument in arguments)
    return f"import bandit\n\n{loading}result = bandit.tune(\n{call})\nprint(result.verdict)"


def _source(request: TuneRequest) -> tuple[list[str], dict[str, Any]]:
    """A built-in scenario with the settings that differ, if that says it all."""
    if not isinstance(request.source, Scenario):
        return request.source, {}
    name = request.source.name.partition(" ")[0]
    if name in built_in_scenarios() and not request.source.data:
        own, usual = (s.model_dump(mode="json") for s in (request.source, load_scenario(name)))
        changed = {k: v for k, v in own.items() if v != usual[k] and k not in _NOT_SETTINGS}
        if not changed.keys() & {"readers", "stories", "headlines"}:
            return [name], changed
    return [FILE_STEM + request.source.suffix], {}


def _options(request: TuneRequest) -> dict[str, Any]:
    share = {} if request.learn_share == 1 else {"learn_share": request.learn_share}
    given = {**request.options, **share, "seed": request.seed}
    # No features or categories at all is a choice, unlike any other empty option.
    return {
        k: v for k, v in given.items() if v or (k in ("features", "categories") and v is not None)
    }


def _plugin(request: TuneRequest) -> str | None:
    policy = CATALOGUE.get(policy_name(request.policy))
    return policy.plugin.name if policy and policy.plugin else None


def _listed(values: list[float], comma: str = ",") -> str:
    return comma.join(repr(value).removesuffix(".0") for value in values)
