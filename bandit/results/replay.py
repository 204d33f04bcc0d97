"""What a replay found."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from bandit.results.common import LineUpResult, PolicyResult
from bandit.stats.curves import Curve
from bandit.stats.estimates import Estimate

WEIGHT_EDGES = (1, 3, 10, 30, 100, 300, 1000)


class Caution(NamedTuple):
    """Why a policy has no estimate, or why to be wary of it."""

    code: Literal[
        "no_match",
        "no_support",
        "part_support",
        "off_pool",
        "heavy_weights",
        "starved",
        "few_clicks",
    ]
    amount: float = 0.0


class ReplayedPolicy(PolicyResult):
    """`ctr` and `deployed_ctr` are SNIPS estimates, and `effective_events` is Kish's."""

    deployed_ctr: Estimate | None
    ips: Estimate | None
    dr: Estimate | None
    gain: Estimate | None
    """`ctr` less the log's own."""
    beats_log: bool
    """Whether the gain is significant, with Holm's correction over the policies."""
    matched: float
    learned_from: float
    effective_events: float
    mean_weight: float
    largest_weight: float
    true_ctr: float | None
    """On a simulated log, the mean true CTR of all its choices, matched or not."""
    warning: str | None
    """Its `Caution` in words. Also among the study's `notes`."""


class SegmentResult(BaseModel):
    name: str
    events: int
    logged_ctr: float
    gain: list[Estimate | None]
    """For each policy, in the order of `policies`."""


class Segmentation(BaseModel):
    method: str
    groups: list[SegmentResult]


class Stay(NamedTuple):
    """The finding that no policy is worth an A/B test."""

    few_clicks: bool
    slowest_learner: ReplayedPolicy | None


class Arm(NamedTuple):
    """The size of one side of an A/B test."""

    visits: int
    readers: int | None = None


class AbTest(NamedTuple):
    policy: ReplayedPolicy
    gain: float
    arm: Arm
    """`arm_for_power`, or more if the policy needs longer to learn."""
    arm_for_power: Arm
    arm_at_low_end: Arm | None = None


class NextStep(BaseModel):
    advice: list[str]
    spec: str | None = None
    """The policy that is worth an A/B test, if any is."""
    visits_per_arm: int | None = None
    readers_per_arm: int | None = None
    code: str | None = None


class ReplayCurves(BaseModel):
    """What only the charts need. The outer lists of lists go by policy."""

    events: list[int]
    logged: list[float]
    ctr: list[Curve]
    truth: list[list[float]] | None
    plain: list[Curve] | None
    """On a simulated log, clicks over matches with no weights."""
    weight_shares: list[list[float]]
    """How the total weight divides between the sizes that `WEIGHT_EDGES` mark off."""


class ReplayData(LineUpResult[ReplayedPolicy]):
    log: str
    events: int
    clicks: int
    articles: int
    readers: int | None = None
    """None if no column names them."""
    positions: int = 1
    examination: tuple[float, ...] = (1.0,)
    """For each position: estimated, unless the log is simulated."""
    features: list[str]
    uniform: bool
    notes: list[str]
    doubts: tuple[str, ...] = ()
    """The notes that limit how far the log can be trusted."""
    repeats: int
    delay: int = 0
    in_clicks: bool
    """False when rewards pass [0, 1]; every rate is then a mean reward in the log's own unit."""
    logged_ctr: float
    segments: Segmentation | None
    next_step: NextStep
    curves: ReplayCurves

    @property
    def title(self) -> str:
        return f"Replay of {self.log}"

    @property
    def warnings(self) -> list[str]:
        return [*self.doubts, *(policy.warning for policy in self.policies if policy.warning)]

    @property
    def log_notes(self) -> list[str]:
        return [note for note in self.notes if note not in self.warnings]
