"""The Learn page's lessons, in order."""

from bandit.ui.learn import (
    adaptive,
    breaks,
    explore,
    optimism,
    potential,
    replay,
    ridge,
    sampling,
    sharing,
)

LESSONS = [
    module.LESSON
    for module in (explore, ridge, optimism, potential, sampling, sharing, adaptive, replay, breaks)
]
