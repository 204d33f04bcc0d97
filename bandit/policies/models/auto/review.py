"""How `auto` revises itself between visits."""

from typing import Generic, Self, TypeVar

import numpy as np

from bandit.policies.contract import Bumps, Shape, next_upkeep
from bandit.policies.models.auto.beliefs import Beliefs
from bandit.policies.models.auto.evidence import (
    Sample,
    landmarks_for,
    log_evidence,
    reader_effect,
    relevance,
    tastes_hold,
)
from bandit.policies.models.auto.parts import Parts, Tallies
from bandit.visits import Floats, Ints

A = TypeVar("A", bound=Parts)
_DEVIATIONS = 2.0
_GUESSES = np.array([0.4, 0.5])  # how far own and shared weights move a probability, over the rate
_GUESS_WEIGHT = 5.0
_STEPS_AN_OUTCOME = 2**21
_LATEST_FIRST_SOLVE = 256
_LEAST_RIDGE = 1e-4  # times a typical |x|^2

_BOLD_RIDGE = 0.3  # times the contexts' variance
_BOLD_EFFECT = 0.1  # a share of the rewards' variance
_BOLD_OUTCOMES = 512, 2048  # at least, and at most

_SHARES_KEPT = np.geomspace(1, 4.0**-6, 7)
_FIRST_REVIEW_AFTER_A_SHIFT = 1024
_SHIFTS_AT, _HOLDS_AT = -5.0, 4.0  # the log odds that end a doubt
_LEVEL_RECOVERS = 0.9  # its power at each review
_MARGIN = 5.0  # in log evidence
_ARTICLES_JUDGED = 32

_LANDMARKS = 32
_LENGTHS = 0.85, 2.5  # times the distance between landmarks
_HEIGHT = 0.6  # how far bumps move a probability, over the rate
_FEWEST_CLICKS = 32
_MOST_CURVED_WEIGHTS = 512
_MOST_CURVED_NUMBERS = 2**22


class Review(Generic[A]):
    """Leaving it writes its beliefs back to `model`, which curves may have made a new one."""

    def __init__(self, model: A) -> None:
        self.model, self.beliefs = model, Beliefs(*model.beliefs.tolist())
        self.tallies = tallies = Tallies(*model.tallies.tolist())
        self.rate = (min(tallies.clicks, tallies.examined) + 1) / (tallies.examined + 10)
        ctr = (tallies.clicks + 1) / (tallies.outcomes + 10)
        self.variance = ctr * (1 - ctr)
        squares = tallies.context_squares, tallies.product_squares
        # Dividing by a typical |x|^2 or |z|^2 turns a probability's variance into a weight's.
        self.sizes = np.array([total / tallies.outcomes if total else 1.0 for total in squares])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.model.beliefs[:] = self.beliefs.array

    def note_loss(self, slots: Ints, share: float = 1.0) -> None:
        """These articles' own weights, which are about to go, still show how large weights are."""
        if not self.beliefs.bold:
            squares, count = share * self.model.regression.own_weights(slots).totals
            self.beliefs.retired_squares += squares
            self.beliefs.retired_count += count

    def conduct(self, slots: Ints) -> None:
        self.slots, beliefs, outcomes = slots, self.beliefs, int(self.tallies.outcomes)
        if self._has_shifted():
            beliefs.due = outcomes + _FIRST_REVIEW_AFTER_A_SHIFT
            self._solve()
        elif outcomes >= beliefs.due:
            beliefs.due = beliefs.shifted + next_upkeep(outcomes - int(beliefs.shifted))
            beliefs.lowest_level **= _LEVEL_RECOVERS
            self._measure_noise()
            if not self._is_worth_solving():
                return
            self._reconsider()
        else:
            return
        for slot in slots:
            self.model.regression.base.work_out(slot)

    def _reconsider(self) -> None:
        if self.beliefs.bold:
            self.beliefs.bold = self._stays_bold()
            self.model.alarm.reset()
        self._estimate_priors()
        if not len(self.model.landmarks):
            self._weigh_entries()
        if self.tallies.outcomes >= self.beliefs.curves_due:
            self._try_curves()

    def _is_worth_solving(self) -> bool:
        """The cost grows as the cube of the weights' number, and few outcomes do not repay it."""
        regression = self.model.regression
        steps = len(self.slots) * regression.x_sums.shape[1] ** 3 + len(regression.retired) ** 3 / 4
        return self.tallies.outcomes > min(steps / _STEPS_AN_OUTCOME, _LATEST_FIRST_SOLVE - 1)

    def _measure_noise(self) -> None:
        """From the errors since the last review, with ten more as large as the rewards vary."""
        beliefs, tallies = self.beliefs, self.tallies
        errors, count = tallies.errors - beliefs.errors, tallies.outcomes - beliefs.reviewed
        beliefs.noise = min((errors + 10 * self.variance) / (count + 10), self.variance)
        beliefs.errors, beliefs.reviewed = tallies.errors, tallies.outcomes
        beliefs.alpha = _DEVIATIONS * beliefs.noise**0.5
        beliefs.least_headroom = Beliefs.least_headroom

    def _sample(self, count: int = 2**62, articles: int = _ARTICLES_JUDGED) -> Sample:
        return Sample.latest(self.model.past, self.slots, count, articles)

    def _stays_bold(self) -> bool:
        fewest, most = _BOLD_OUTCOMES
        if not fewest <= self.tallies.outcomes < most:
            return self.tallies.outcomes < fewest
        effect, error = reader_effect(self._sample(articles=len(self.slots)))
        few = len(self.slots) <= self.tallies.outcomes  # or their own weights can do little
        return few and effect / self.variance + 2 * error > _BOLD_EFFECT

    @property
    def _guesses(self) -> Floats:
        return (_GUESSES * min(self.rate, 0.5)) ** 2 / self.sizes

    @property
    def _ridges(self) -> Floats:
        """On own weights and on shared ones."""
        beliefs, past = self.beliefs, self.model.past
        ridges = beliefs.noise / self._guesses / [beliefs.own_spread, beliefs.shared_spread]
        seen = past.contexts[: max(past.outcomes[0], 1)]
        if beliefs.bold and (spread := seen.var(axis=0).sum()) > 1e-12:
            ridges[0] = min(ridges[0], _BOLD_RIDGE * spread)
        # V holds the ridge too, so its sums carry rounding errors from the first one, which is 1.
        return np.maximum(ridges, _LEAST_RIDGE * self.sizes.clip(1e-4))

    def _solve(self) -> None:
        regression, self.solved_with = self.model.regression, self._ridges
        ridge, shared_ridge = self.solved_with
        self.shared = regression.solve(self.slots, ridge, shared_ridge, self.rate)

    def _estimate_priors(self) -> None:
        """By MacKay's rule. It goes round again while that moves a penalty by much."""
        beliefs = self.beliefs
        for _ in range(2):
            self._solve()
            self.own = self.model.regression.own_weights(self.model.regression.shown(self.slots))
            if beliefs.bold:
                return
            own = np.add(self.own.totals, [beliefs.retired_squares, beliefs.retired_count])
            squares, counts = np.array([own, self.shared.totals]).T
            spreads = (squares / self._guesses + _GUESS_WEIGHT) / (counts + _GUESS_WEIGHT)
            beliefs.own_spread, beliefs.shared_spread = spreads
            if np.abs(np.log(self._ridges / self.solved_with)).max() < np.log(1.25):
                return

    @property
    def _margin(self) -> float:
        """Evidence assumes normal errors, under which one rare click can count for 1 / (2 s^2)."""
        return _MARGIN + 0.25 / self.beliefs.noise

    @property
    def _prior_variance(self) -> float:
        """Of an article's own and shared weights together, as a multiple of the noise's."""
        return float(self.sizes / self.sizes[0] @ (1 / self._ridges))

    def _split(self, sample: Sample) -> tuple[Floats, Floats]:
        """Its articles' sums before it, and in it."""
        regression, lens = self.model.regression, self.model.lens
        own, slots = regression.base.own, sample.slots
        recent = sample.sums(lens.entries(sample.contexts), self.rate)
        before = np.zeros_like(recent)
        before[:, :-1, :-1] = regression.grams(slots)
        b = own.b[slots] - self.rate * regression.x_sums[slots]
        before[:, -1, :-1] = before[:, :-1, -1] = b
        before -= recent
        before[:, -1, -1] = own.sums[slots, 0]  # which cancels, and only has to be large enough
        return before, recent

    def _tastes_hold(self, sample: Sample) -> tuple[float, float]:
        """Judged by what came before the sample."""
        if not len(sample.slots):
            return 0.0, 1.0
        before, z = self._split(sample)[0], self.model.lens.entries(sample.contexts)
        P = np.linalg.inv(before[:, :-1, :-1] + np.eye(z.shape[1]) / self._prior_variance)
        means = np.maximum(self.rate + z @ np.matvec(P, before[:, :-1, -1]).T, self.rate / 4)
        return tastes_hold(sample, z, means, self.beliefs.noise * P)

    def _evidence_given_past(self, sample: Sample, shares: Floats) -> Floats:
        """For the sample, if each of `shares` were kept of all that came before it."""
        (before, recent), noise = self._split(sample), self.beliefs.noise
        variances = np.full(len(self.model.lens.z), self._prior_variance)
        return np.array(
            [
                log_evidence(share * before + recent, variances, noise)
                - log_evidence(share * before, variances, noise)
                for share in shares
            ]
        )

    def _has_shifted(self) -> bool:
        """When clicks fall, tastes may have shifted or it may only be night. So it doubts, and
        shows random pages between its usual ones, until their clicks tell which."""
        beliefs, outcomes = self.beliefs, self.tallies.outcomes
        # Outcomes that are no longer kept count as the past, which would then seem to predict well.
        longest = len(self.model.past.owners) // 2
        # Bold predictions overshoot with no change at all.
        if not (beliefs.doubted or beliefs.bold) and (since := self._since_a_change(longest)):
            beliefs.fell, beliefs.doubted = outcomes - since, outcomes
        if beliefs.doubted or self.model.alarm.since():
            self.model.alarm.reset()
        if not beliefs.doubted:
            return False
        odds, level = self._tastes_hold(sample := self._sample(int(outcomes - beliefs.fell)))
        is_last = outcomes - beliefs.doubted >= longest
        # With few articles the odds stay small, and each further trial would cost clicks.
        if holds := odds > (0 if is_last else _HOLDS_AT):
            beliefs.lowest_level = min(beliefs.lowest_level, level)
        if is_last or holds or odds <= _SHIFTS_AT:
            beliefs.doubted = 0
        return odds <= _SHIFTS_AT and self._forget(sample)

    def _since_a_change(self, undated: int) -> int:
        """In outcomes, or 0 if there is no sign of one."""
        if (since := self.model.alarm.since()) and self._share_to_keep(self._sample(since)) < 1:
            return since
        is_suspect = self.model.is_check_due and self._tastes_hold(self._sample())[0] <= _SHIFTS_AT
        return undated if is_suspect else 0

    def _share_to_keep(self, sample: Sample) -> float:
        """Of the past, to best predict the sample."""
        if not len(sample.slots):
            return 1.0
        evidence = self._evidence_given_past(sample, _SHARES_KEPT)
        return (
            _SHARES_KEPT[evidence.argmax()] if evidence.max() > evidence[0] + self._margin else 1.0
        )

    def _forget(self, sample: Sample) -> bool:
        model = self.model
        if (share := self._share_to_keep(sample)) == 1:
            return False
        self.note_loss(model.regression.shown(self.slots), 1 - share)
        model.regression.reweigh(self.slots, np.ones(len(model.lens.z)), share)
        if model.regression.base.departures(self.slots) is None:  # as the past keeps no features
            model.regression.add(sample, model.lens.entries(sample.contexts), 1 - share)
        model.past.disown_all()
        self.beliefs.shifts += 1
        self.beliefs.shifted = self.tallies.outcomes
        return True

    def _weigh_entries(self) -> None:
        """A constant carries the click rate itself, so it is given the largest variance."""
        past, present = self.model.past, self.model.lens.scales**2
        seen = past.contexts[: past.outcomes[0]]
        judged = (seen != seen[:1]).any(axis=0) | ~seen.any(axis=0)
        if judged.sum() < 2 or self.tallies.clicks < 2 * _FEWEST_CLICKS:
            return
        groups = zip((self.own, self.shared), self.solved_with / self.beliefs.noise, strict=True)
        own, shared = (
            np.array([w.departures**2 * p, w.determined])[..., judged] for w, p in groups
        )
        if self.model.regression.base.totals[1] <= 2 * shared.shape[1]:
            # So few articles cannot tell their own weights from the shared, which would each seem
            # needless given the other.
            weights = own + shared.sum(axis=1, keepdims=True) / max(own.shape[1], 1)
        else:
            weights = np.hstack([own, shared])
        found, gain = relevance(weights[0], weights[1], present[judged])
        if gain > (0 if self.beliefs.reshaped else self._margin):
            variances = np.full(len(present), found.max())
            variances[judged] = found
            self._rescale(variances)
        elif self.beliefs.reshaped:
            self._rescale(np.ones(len(present)))

    def _rescale(self, variances: Floats) -> None:
        """Gives entries these multiples of the prior variance that a scale of 1 now has."""
        regression, scales, beliefs = self.model.regression, self.model.lens.scales, self.beliefs
        squares = np.einsum("nii->i", regression.grams(self.slots)).clip(0) / scales**2 + 1e-12
        level = np.vecdot(squares, variances) / squares[: self.model.landmarks.shape[1]].sum()
        wanted = np.sqrt(variances / level) if np.ptp(variances) else np.ones(len(scales))
        regression.reweigh(self.slots, wanted / scales)
        scales[:], beliefs.reshaped = wanted, bool(np.ptp(variances))
        if not beliefs.bold:
            beliefs.own_spread *= level
            beliefs.shared_spread *= level
            beliefs.retired_squares *= level
        self._solve()

    def _try_curves(self) -> None:
        """Bumps must beat the present model on the outcomes kept, although only it may draw on the
        older ones, which a change would lose. The worse they do, the longer they then rest."""
        model, beliefs, sample = self.model, self.beliefs, self._sample()
        d, k = model.landmarks.shape[1], model.features.shape[1]
        if (
            min(sample.rewards.sum(), (1 - sample.rewards).sum()) < _FEWEST_CLICKS
            or (d + _LANDMARKS) * k > _MOST_CURVED_WEIGHTS
            or (d + _LANDMARKS) ** 2 * len(self.slots) > _MOST_CURVED_NUMBERS
            or model.regression.base.departures(self.slots) is not None
        ):
            return
        evidence, bumps, variances = self._best_curves(sample)
        gain = evidence - self._evidence_given_past(sample, np.array([1.0, 0.0])).max()
        hopeless = gain < 1 and self.tallies.outcomes >= len(model.past.owners)
        beliefs.curves_rest = 4 * beliefs.curves_rest if hopeless else 1
        beliefs.curves_due = beliefs.due * beliefs.curves_rest
        if gain > self._margin:
            self._bend(bumps)
            self._rescale(variances / self._prior_variance)

    def _best_curves(self, sample: Sample) -> tuple[float, Bumps, Floats]:
        """Their log evidence, the bumps, and every entry's prior variance."""
        noise, d = self.beliefs.noise, sample.contexts.shape[1]
        found = landmarks_for(sample.contexts[:: 1 + len(sample.contexts) // 512], _LANDMARKS)
        straight = self.model.lens.scales[:d] ** 2 * self._prior_variance
        tried = [(-np.inf, found, straight)]
        for length in _LENGTHS if found.length else ():
            bumps = found._replace(length=length * found.length)
            nearness = (entries := bumps.entries(sample.contexts))[:, d:]
            sums, size = sample.sums(entries, self.rate), np.vecdot(nearness, nearness).mean()
            variance = (_HEIGHT * min(self.rate, 0.5)) ** 2 / size / noise
            variances = np.append(straight, np.full(len(found.landmarks), variance))
            tried.append((log_evidence(sums, variances, noise), bumps, variances))
        return max(tried, key=lambda one: one[0])

    def _bend(self, bumps: Bumps) -> None:
        """Remakes the model with these bumps. Articles relearn from the outcomes kept, and what
        retired ones said of the context's own entries stays."""
        old, slots = self.model, self.slots
        (room, k), (count, d) = old.features.shape, bumps.landmarks.shape
        shape = Shape(room, d, k, len(old.regression.base.D) > 0, count)
        new = self.model = old.create(shape)._replace(past=old.past, tallies=old.tallies)
        new.lens.scales[:d], new.features[:] = old.lens.scales[:d], old.features
        new.lens.landmarks[:], new.lens.length[:] = bumps
        new.regression.base.on_demand[:] = old.regression.base.on_demand
        new.regression.base.totals[:] = old.regression.base.totals
        kept = np.ix_(range(d * k), [*range(d * k), -2, -1])
        new.regression.retired[kept] = old.regression.retired[kept]
        for slot in slots:
            new.regression.admit(slot, "", old.first_features[slot])
        sample = self._sample(articles=len(slots))
        new.regression.add(sample, new.lens.entries(sample.contexts), 1.0)
