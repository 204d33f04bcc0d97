"""A scenario from a built-in name, a file or typed settings, or else a clear error."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bandit.environments.fitted.site import MOST_BYTES, Site, site_of
from bandit.environments.scenario import MOST_VISITS, Scenario, validated
from bandit.environments.scenario_file import SUFFIX, is_packed, unpack
from bandit.errors import BanditError, check_whole_number
from bandit.paths import DATA

LARGEST_FILE = 2**22
# tomllib takes quadratic time over a key of many parts.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){30}""")


def built_in_scenarios() -> list[str]:
    names = [path.stem for path in (DATA / "scenarios").glob("*.toml")]
    return sorted(names, key=lambda name: (name != "today", name))


def load_scenario(
    source: str | Path | Scenario = "today", settings: Mapping[str, Any] | None = None
) -> Scenario:
    """A built-in scenario by name or a file by path, with `settings` laid over it."""
    table = source.model_dump() if isinstance(source, Scenario) else _read_table(source)
    settings = dict(settings or {})
    if table.get("data"):
        settings = _for_fitted(validated(table), settings)
    elif "data" in settings:
        raise BanditError("A scenario has no setting 'data'. To use yours, see newsbandit fit.")
    return validated(table | settings)


def lasting(scenario: Scenario, visits: int | None) -> Scenario:
    """For a study of this length. Headline tests share its visits out, however many."""
    if visits is None or not ((site := scenario.site) and site.about.kind == "tests"):
        return scenario
    return load_scenario(scenario, {"visits": check_whole_number("visits", visits, 1, MOST_VISITS)})


def ab_line_up(site: Site, visits: int) -> tuple[str, ...]:
    """For headline tests: A/B tests that take about a tenth and a third of each test's visits."""
    sizes = (float(f"{max(share * visits / len(site.features), 1):.2g}") for share in (0.1, 0.3))
    return ("random", *dict.fromkeys(f"ab-test:views={size:.0f}" for size in sizes), "beta-ts")


def _for_fitted(scenario: Scenario, settings: dict[str, Any]) -> dict[str, Any]:
    """Refuses those that its data decide, and adds those that follow from the others."""
    site = site_of(scenario.data)
    if decided := sorted(settings.keys() & Scenario.model_fields.keys() - {*scenario.settings}):
        raise BanditError(
            f"{scenario.name} takes {decided[0]} from its data. It can be given "
            f"{', '.join(list(scenario.settings)[2:])}."
        )
    follows: dict[str, Any] = {}
    if settings.get("positions", scenario.positions) != scenario.positions:
        follows["examination"] = ()
    if site.about.kind == "tests" and scenario.line_up == ab_line_up(site, scenario.visits):
        visits = validated(scenario.model_dump() | follows | settings).visits
        follows["line_up"] = ab_line_up(site, visits)
    return follows | settings


def scenario_from_file(name: str, content: bytes) -> Scenario:
    return validated(_parse(name, content))


def parse_settings(texts: Iterable[str]) -> dict[str, Any]:
    """Reads KEY=VALUE texts. A value is TOML, so that lists can be given, or else plain text."""
    settings = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise BanditError(f"A setting is written KEY=VALUE, as in articles=50, not {text!r}.")
        try:
            settings[key.lower()] = _toml(f"value = {value}", f"The setting {key}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key.lower()] = value
    return settings


def _read_table(source: str | Path) -> dict[str, Any]:
    name = str(source).lower()
    path = DATA / "scenarios" / f"{name}.toml" if name in built_in_scenarios() else Path(source)
    try:
        if not path.is_file():
            raise BanditError(
                f"There is no scenario {str(source)!r}. "
                f"Give a TOML or {SUFFIX} file, or one of: {', '.join(built_in_scenarios())}."
            )
        if path.suffix.lower() in (".csv", ".tsv", ".gz", ".parquet", ".xlsx", ".jsonl"):
            raise BanditError(f"{path.name} is no scenario. For a click log, use replay or fit.")
        with path.open("rb") as file:
            most = MOST_BYTES if is_packed(path.name, file.peek(4)) else LARGEST_FILE
            return _parse(path.name, file.read(most + 1))
    except OSError as error:
        raise BanditError(f"Cannot read {path}: {error.strerror}.") from None


def _parse(name: str, content: bytes) -> dict[str, Any]:
    if is_packed(name, content):
        return unpack(name, content)
    if len(content) > LARGEST_FILE:
        raise BanditError(f"{name} is over {LARGEST_FILE >> 20} MB, too large for a scenario.")
    try:
        text = content.decode("utf-8-sig")
        table = _toml(text, name)
    except UnicodeDecodeError:
        raise BanditError(f"{name} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = (
            text.rstrip().split("\n")[int(at[1]) - 1 :][:1] if at else text.strip().split("\n")[-1:]
        )
        raise BanditError(
            f"{name} is not TOML: {error}. See {''.join(line).strip()[:80]!r}."
        ) from None
    if not table:
        raise BanditError(f"{name} is empty. A scenario has settings such as articles = 10.")
    keys = [key.lower() for key in table]
    if len(set(keys)) < len(keys):
        raise BanditError(f"{name} sets {Counter(keys).most_common(1)[0][0]} twice.")
    return {"name": Path(name).stem, **dict(zip(keys, table.values(), strict=True))}


def _toml(text: str, name: str) -> dict[str, Any]:
    try:
        if not _LONG_KEY.search(text):
            return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:
        raise BanditError(f"{name} has a number with too many digits.") from None
    except RecursionError:
        pass
    raise BanditError(f"{name} is nested too deeply for a scenario.")
