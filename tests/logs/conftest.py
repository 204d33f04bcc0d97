from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from bandit.errors import BanditError
from bandit.logs import LogOptions, open_log, preview


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    """A clean, uniformly random log of four articles."""
    rows = 600
    return pd.DataFrame(
        {
            "article": rng.choice(list("abcd"), rows),
            "click": rng.binomial(1, 0.2, rows),
            "propensity": 0.25,
            "taste": rng.random(rows).round(4),
        }
    )


@pytest.fixture
def write(tmp_path):
    def write(content, name="log.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read():
    """Opens a log, and gives what its blocks say as plain lists with an entry for each event."""

    def read(source, **options):
        log = open_log(source, LogOptions(**options))
        events = {key: [] for key in ("shown", "rewards", "weights", "pools", "contexts")}
        described = {}
        for block in log.blocks():
            visits = block.visits
            described |= dict(zip(visits.articles, visits.features.tolist(), strict=True))
            pools = [
                [visits.articles[at] for at in pool[:size]]
                for pool, size in zip(visits.pools, visits.pool_sizes, strict=True)
            ]
            at = np.nonzero(~np.isnan(visits.outcomes))
            assert np.array_equal(at, [block.visit_of, block.position_of, block.logged])
            assert visits.outcomes[at].tolist() == block.rewards.tolist()
            events["pools"] += [pools[pool] for pool in block.pool_of]
            events["shown"] += [pools[p][a] for p, a in zip(block.pool_of, at[2], strict=True)]
            events["rewards"] += block.rewards.tolist()
            events["weights"] += block.inverse_propensities[at].tolist()
            events["contexts"] += block.contexts.tolist()
        columns = dict(zip(log.features, np.array(events["contexts"]).T.tolist(), strict=True))
        return SimpleNamespace(
            **events,
            log=log,
            notes=" ".join(log.notes),
            columns=columns,
            described=described,
            content=(events, described),
        )

    return read


@pytest.fixture
def sound_or_refused(write):
    """Checks that a file gives events that the engine can take, or else a refusal."""

    def check(content, **options):
        path = write(content)
        try:
            preview(path)
            blocks = list(open_log(path, LogOptions(**options)).blocks())
        except BanditError:
            return
        for block in blocks:
            visits = block.visits
            assert (abs(visits.contexts) <= 1).all() and (abs(visits.features) <= 1).all()
            assert ((block.rewards >= 0) & (block.rewards <= 1)).all()
            assert ((block.propensities > 0) & (block.propensities <= 1)).all()
            assert np.isfinite(block.inverse_propensities).all()

    return check


@pytest.fixture
def refusal():
    def refusal(source, **options):
        with pytest.raises(BanditError) as caught:
            open_log(source, LogOptions(**options)).blocks()
        return str(caught.value)

    return refusal
