"""The policies to run on a scenario."""

import re
from collections.abc import Iterable

from bandit.errors import BanditError
from bandit.policies.spec import Spec, parse_line_up
from bandit.world.scenario import Scenario


def line_up_for(scenario: Scenario, policies: Iterable[str] | None = None) -> list[Spec]:
    """`policies`, or else the scenario's own."""
    if policies is None:
        try:
            return line_up_for(scenario, scenario.line_up)
        except BanditError as error:
            raise BanditError(f"In the scenario, line_up: {error}") from None
    specs = parse_line_up(policies)
    for spec in specs:
        # An id that no story can have would make `fixed` play at random without a word.
        if spec.policy.name == "fixed" and not re.fullmatch(
            "[1-9][0-9]*", str(spec.values["article"])
        ):
            raise BanditError(
                f"{spec.text} names no story. Simulated stories are numbered from 1 as they arrive."
            )
    return specs
