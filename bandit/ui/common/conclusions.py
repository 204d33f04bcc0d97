"""What policies that adapt have found out about the site."""

from collections.abc import Iterable

from bandit.runs.moment import Moment
from bandit.ui.common import markup


def conclusions(moment: Moment, policies: Iterable[int]) -> None:
    for policy in policies:
        if found := moment.learners[policy].conclusion():
            markup.text(f"{moment.names[policy]} {found}", "nb-small nb-conclusion", moment.names)
