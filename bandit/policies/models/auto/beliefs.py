"""What `auto` has concluded, as numbers and in words."""

from dataclasses import dataclass

import numpy as np

from bandit.text import counted
from bandit.visits import Floats

DUE, ALPHA, LEAST_HEADROOM, RESHAPED, DOUBTED, LOWEST_LEVEL = range(6)
"""Their places among the fields, for code that must be quick."""


@dataclass
class Beliefs:
    """Saved as an array, so a new field goes last."""

    due: float = 0.0
    """The count of outcomes at which the next review falls."""
    alpha: float = 0.6
    least_headroom: float = 0.1
    reshaped: float = False
    """Whether the lens changes a context at all."""
    doubted: float = 0.0
    """The count of outcomes at which it began to ask why clicks have fallen, or 0 if it knows."""
    lowest_level: float = 1.0
    """The share of its predictions to which clicks are known to fall with no change of tastes."""
    fell: float = 0.0
    """The count of outcomes at which they last began to."""
    own_spread: float = 1.0
    """The prior variance of articles' own weights, as a multiple of the first guess."""
    shared_spread: float = 1.0
    retired_squares: float = 0.0
    """Of the own weights that were retired or forgotten."""
    retired_count: float = 0.0
    """How many of those the data determined."""
    bold: float = True
    """Whether it still allows that the reader all but decides the click."""
    noise: float = 0.25
    errors: float = 0.0
    """The tally of errors at the last review."""
    reviewed: float = 0.0
    """The count of outcomes then."""
    curves_due: float = 0.0
    curves_rest: float = 1.0
    """The factor by which the count then grows before curves are tried again."""
    shifts: float = 0.0
    """How often it has forgotten."""
    shifted: float = 0.0
    """The count of outcomes when it last did."""

    @property
    def array(self) -> Floats:
        return np.array(list(vars(self).values()), np.float64)

    def in_words(self, outcomes: float, variances: Floats, landmarks: int) -> str:
        """A sentence without its subject, given each context entry's prior variance."""
        if self.doubted:
            return "suspects a shift in tastes, so for now at least half its choices are random."
        found, has_nights = [], self.lowest_level < 0.95
        if self.shifts:
            ago = counted(int(outcomes - self.shifted), "outcome")
            cause = "tastes are shifting" + (", or the time of day misled it" if has_nights else "")
            if outcomes - self.shifted < 2 * self.shifted / self.shifts:
                found.append(f"{cause}, so it is forgetting (last done {ago} ago)")
            else:
                found.append(f"tastes have held since it last forgot, {ago} ago")
        elif has_nights:
            found.append("all clicks seem to fall together at times, which is no reason to forget")
        if landmarks:
            found.append("appeal is curved, so it learns from similar readers")
        elif self.reshaped:
            few = (variances > variances.max() / 10).sum()
            found.append(
                f"some features matter far more than others, so it leans on {few} of the "
                f"{len(variances)}"
            )
        if found:
            return f"finds that {'; and that '.join(found)}."
        if self.bold:
            return "cannot yet rule out that readers differ greatly, so it is learning boldly."
        return "finds no sign of shifting tastes, curved appeal or features that stand out."
