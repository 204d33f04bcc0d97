"""The Learn page's lessons, in order."""

from bandit.ui.learn import (
    adaptive,
    breaks,
    explore,
    optimism,
    position,
    potential,
    replay,
    ridge,
    sampling,
    sharing,
)

_THE_METHOD = explore, ridge, optimism, potential, sampling, sharing
_THE_PITFALLS = adaptive, replay, position, breaks
LESSONS = [module.LESSON for module in (*_THE_METHOD, *_THE_PITFALLS)]
