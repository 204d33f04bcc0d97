"""Ids under a name that says nothing must not be in a scenario, and honest numbers must work."""

import numpy as np
import pandas as pd
import pytest

import bandit
from tests.studies import shop

ROWS = 4000
RNG = np.random.default_rng(0)
VISITORS = RNG.integers(600, size=ROWS)
IDS = {
    "consecutive": 50_000 + VISITORS,
    "scattered": RNG.choice(900_000, 600, replace=False)[VISITORS],
    "one for each row": 100 + RNG.permutation(ROWS),
    "mostly anonymous": np.where(RNG.random(ROWS) < 0.8, 0, 50_000 + VISITORS),
    "with gaps": np.where(RNG.random(ROWS) < 0.3, np.nan, 50_000 + VISITORS),
}


@pytest.mark.parametrize("label", [None, "device"])
@pytest.mark.parametrize("kind", IDS)
def test_numeric_ids_cannot_be_recovered(kind, label):
    log = shop.logged(0, ROWS).assign(acct=IDS[kind])
    site = bandit.fit(log, label=label).site
    saved = pd.DataFrame(site.contexts, columns=site.about.features)
    assert len(saved) == ROWS
    # Even one who knows which ids there are has many to choose from for most rows.
    named = log.acct > 0
    assert log.acct.groupby(saved.acct).transform("nunique")[named].quantile(0.05) >= 5
    assert any("rounded: 'acct'" in note for note in site.about.notes)
    assert not any(str(int(id)) in " ".join(site.about.notes) for id in log.acct[log.acct > 9999])
    assert saved.age.to_numpy() == pytest.approx((log.age - 18) / 61, abs=1e-6)


@pytest.mark.parametrize("label", [None, "device"])
@pytest.mark.parametrize("written", ["{}", "k-{}"])
def test_a_few_readers_ids_name_no_category(label, written):
    ids = [written.format(483_901 + 7 * (at % 12)) for at in VISITORS]
    log = shop.logged(0, ROWS).assign(acct=ids, cohort=2020 + VISITORS % 5)
    about = bandit.fit(log, label=label).site.about
    assert not any(
        id in about.model_dump_json(include={"features", "segments", "notes"}) for id in set(ids)
    )
    assert {"acct=#12", "cohort=2024"} <= set(about.features)


@pytest.mark.parametrize(
    "values",
    [RNG.lognormal(8, 0.6, 20_000), RNG.lognormal(2, 1.5, 20_000), RNG.uniform(0, 86_400, 20_000)],
    ids=["cents", "a skewed count", "seconds"],
)
def test_honest_whole_numbers_still_decide_clicks(values):
    rng, values = np.random.default_rng(1), values.round()
    shown, high = rng.integers(2, size=len(values)), values > np.quantile(values, 0.7)
    clicks = rng.random(len(values)) < np.where(shown == high, 0.3, 0.05)
    log = pd.DataFrame({"article": shown, "click": clicks, "propensity": 0.5, "amount": values})
    whole, exact = bandit.fit(log), bandit.fit(log.assign(amount=values + 0.5))
    assert np.corrcoef(whole.site.contexts[:, 0], exact.site.contexts[:, 0])[0, 1] > 0.999
    ours, best = (bandit.compare(one, ["random"], seeds=2, visits=4000) for one in (whole, exact))
    assert ours.oracle_ctr == pytest.approx(best.oracle_ctr, rel=0.03)
    assert ours.oracle_ctr > 1.1 * ours.best_single_ctr
