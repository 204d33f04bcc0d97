"""Finding events that were logged twice, as by a bad join or by exports that overlap.

They would count as independent evidence, and a policy would be tested on what it has just learned.
"""

import numpy as np
import pandas as pd

from bandit.logs.columns import Codes, Numbers
from bandit.logs.features import Feature
from bandit.logs.trust import Evidence
from bandit.visits import Flags

SOME, TOO_MANY = 0.01, 0.05
_STRETCHES, _STRETCH_EVENTS = 20, 5_000
_LARGEST_USUAL_TIE = 50  # with coarser times, a file's own sorting could put like rows together


def repeated_share(
    ties: Flags | None, shown: Codes, rewards: Numbers, context: list[Feature]
) -> float:
    """Of the events that repeat another in time, article, outcome and reader, beyond chance.

    `ties` says which events share the time of the one before. Chance is measured by how often
    events of neighbouring times are alike.
    """
    if ties is None or not ties.any():
        return 0.0
    weights = np.random.default_rng(0).random(len(context) + 2)
    step, parts = max(len(shown) // _STRETCHES, _STRETCH_EVENTS), []
    for start in range(0, len(shown), step):
        rows = slice(start, start + _STRETCH_EVENTS)
        columns = (column[rows] for column in (shown, rewards, *context))
        looks = sum(w * column for w, column in zip(weights, columns, strict=True))
        parts.append(pd.DataFrame({"time": start + np.cumsum(~ties[rows]), "looks": looks}))
    sample = pd.concat(parts)
    alike, together = sample.value_counts(), sample["time"].value_counts()
    if together.median() > _LARGEST_USUAL_TIE:
        return 0.0
    later = sample.assign(time=sample["time"] + 1)
    alike_across = (alike * later.value_counts()).sum()
    chance = (alike_across + 1) / max((together * later["time"].value_counts()).sum(), 1)
    found, expected = ((counts * (counts - 1) / 2).sum() for counts in (alike, together))
    if found < 2 * chance * expected + 20:
        return 0.0
    return float((1 - len(alike) / len(sample)) * (1 - chance * expected / found))


def judge(share: float, evidence: Evidence) -> None:
    found = f"About {share:.0%} of the events repeat another in time, article, outcome and reader"
    if share >= TOO_MANY:
        evidence.refusal = (
            f"{found}, far more than chance allows. Remove the repeats, which a join or files that "
            "overlap may have made. If they are separate events, --ignore the time column."
        )
    elif share >= SOME:
        evidence.doubts.append(f"{found}, so the intervals are a little too narrow.")
