"""The policies to run on a scenario."""

from collections.abc import Iterable

from bandit.environments.scenario import Scenario
from bandit.errors import BanditError
from bandit.policies.spec import Spec, check_fixed, parse_line_up

_NO_STORY = "no story. Simulated stories are numbered from 1 as they arrive"


def line_up_for(scenario: Scenario, policies: Iterable[str] | None = None) -> list[Spec]:
    """`policies`, or else the scenario's own."""
    if policies is None:
        try:
            return line_up_for(scenario, scenario.line_up)
        except BanditError as error:
            raise BanditError(f"In the scenario, line_up: {error}") from None
    specs = parse_line_up(policies)
    check_fixed(
        specs,
        scenario.could_offer,
        "no story of the data" if scenario.data else _NO_STORY,
    )
    return specs
