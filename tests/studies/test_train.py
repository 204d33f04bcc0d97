"""Training on a log, serving from raw cells, and replaying what was served."""

import json

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit import Agent, BanditError
from bandit.logs import LogOptions, open_log
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import write_spec
from tests.logs import sites
from tests.studies import shop


def test_it_learns_from_every_event_as_a_direct_solve_does():
    log = shop.logged(0, 3000)
    agent = bandit.train(log, "linucb:ridge=2")
    x = np.column_stack(
        [(log.age - 18) / 61, pd.get_dummies(log.device.str.lower()), np.ones(len(log))]
    )
    reader = log.iloc[0]
    for article, mean in agent.explain(reader, shop.ARTICLES)["mean"].items():
        own = x[log.article == article].astype(float)
        theta = np.linalg.solve(
            own.T @ own + 2 * np.eye(5), log.click[log.article == article] @ own
        )
        assert mean == pytest.approx(x[0] @ theta, abs=1e-9)


@pytest.mark.parametrize("policy", CATALOGUE.values(), ids=CATALOGUE)
def test_every_policy_is_trained_saved_and_served_with_a_floor(policy, tmp_path):
    spec = "fixed:article=a0" if policy.name == "fixed" else write_spec(policy.name, {})
    agent = bandit.train(shop.logged(0, 300), spec, explore=0.2)
    agent.save(tmp_path / "agent.npz")
    readers, pool = shop.readers(1, 40), [*shop.ARTICLES[:3], "new"]
    batch = agent.choose_many(readers, pool)
    assert batch == Agent.load(tmp_path / "agent.npz").choose_many(readers, pool)
    assert min(batch.probabilities) >= 0.2 / 4 - 1e-12


def test_a_warm_agent_earns_more_and_its_log_can_be_replayed(tmp_path):
    warm = bandit.train(shop.logged(0, 20_000), "auto")
    cold = Agent("auto", explore=0.05, encoder=warm.encoder)
    (served, warm_ctr), (_, cold_ctr) = (shop.serve(agent, 1, 10_000) for agent in (warm, cold))
    assert warm_ctr > 1.05 * cold_ctr
    served.to_csv(tmp_path / "served.csv", index=False)
    result = bandit.replay(tmp_path / "served.csv", ["random"])
    ctr = result.policies[0].ctr
    assert ctr.low < shop.RANDOM_CTR < ctr.high


def test_what_it_has_never_seen_is_handled(tmp_path):
    stories = pd.DataFrame(
        {"article": [*shop.ARTICLES, "later"], "desk": ["Sport", "Arts"] * 5 + ["Sport"]}
    )
    stories.to_csv(tmp_path / "stories.csv", index=False)
    agent = bandit.train(shop.logged(0, 2000), "linucb-hybrid", articles=tmp_path / "stories.csv")
    reader = {"age": "34", "device": "Fridge", "unused": [1, 2]}
    pool = {"later": None, "sport": {"desk": " SPORT"}, "bare": None, "odd": {"desk": "Gossip"}}
    later, sport, bare, odd = agent.explain(reader, pool)["mean"]
    assert later == sport != bare == odd


@pytest.mark.parametrize(
    ("reader", "message"),
    [
        ({"Age": 30, "device": "PC"}, "The log has 'age', which this row lacks.*'Age', 'device'"),
        ({"age": "old", "device": "PC"}, "column 'age', 'old' is not a number"),
        ({"age": 30, "device": {"a", "b"}}, "column 'device', a cell is neither"),
        ({"age": np.inf, "device": "PC"}, "must be finite"),
        ([30, "PC"], "must map the log's column names to cells"),
        ([30, 1], "must map the log's column names to cells"),
    ],
)
def test_a_bad_row_is_refused(reader, message):
    with pytest.raises(BanditError, match=message):
        bandit.train(shop.logged(0, 300), "linucb").choose(reader, shop.ARTICLES)


def test_cells_are_taken_as_the_log_wrote_them(tmp_path):
    log = shop.logged(0, 300)
    log["user"] = [json.dumps({"visits": n, "taste": [n / 300, 0.5]}) for n in range(150)] * 2
    log["spent"] = log.age / 4
    log.to_csv(tmp_path / "log.csv", sep=";", decimal=",", index=False)
    agent = bandit.train(tmp_path / "log.csv", "linucb")
    (block,) = open_log(tmp_path / "log.csv").blocks()
    written = pd.read_csv(tmp_path / "log.csv", sep=";", dtype=str)
    for rows in written, log.assign(user=log.user.map(json.loads)):
        encoded = agent.encoder.encode("context", rows.to_dict("records"))
        assert encoded.tolist() == block.contexts.tolist()


@pytest.mark.parametrize("style", ["{}", "{}.0", "0{}"])
@pytest.mark.parametrize("saved", ["csv", "jsonl"])
def test_codes_and_ids_are_known_however_they_are_spelt(style, saved, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / f"log.{saved}"
    region, article = rng.integers(1, 4, (2, 600))
    spelt = {"article": map(style.format, article), " region ": map(style.format, region)}
    log = pd.DataFrame(spelt).assign(click=1 * (region == article), propensity=1 / 3)
    log["consent"] = rng.choice(["yes", "no", "no", "unknown"], 600)
    log["user"] = [{"plan": "Free"}, {"plan": "Paid"}] * 300
    log["tags"] = [["a", "b"], ["c"], ["c"]] * 200
    log.to_csv(path, index=False) if saved == "csv" else log.to_json(
        path, orient="records", lines=True
    )
    agent = bandit.train(path, "linucb:alpha=0", explore=0)
    read = pd.read_csv(path) if saved == "csv" else pd.read_json(path, lines=True)
    for rows in log, read:
        pool = sorted(set(rows.article))
        assert agent.choose_many(rows, pool).articles == [pool[at - 1] for at in region]


def test_a_feature_that_vowpal_wabbit_does_not_list_is_zero(tmp_path):
    event = "shared |User city={}\n0:-1:0.5 |Story a\n|Story b\n\n"
    (tmp_path / "log.vw").write_text(event.format("Oslo") + event.format("Rome"))
    encoder = bandit.train(tmp_path / "log.vw", "linucb").encoder
    rows = [{"User.city=Rome": 1}, {"User": {"city": "Rome"}}, {"User.city": "Bern"}, {}]
    assert encoder.encode("context", rows).tolist() == [[0, 1, 1]] * 2 + [[0, 0, 1]] * 2
    (tmp_path / "codes.vw").write_text(event.format(1) + event.format(2))
    coded = bandit.train(tmp_path / "codes.vw", "linucb").encoder
    assert coded.encode("context", [{"User": {"city": 2}}]).tolist() == [[0, 1, 1]]
    with pytest.raises(BanditError, match=r"'User\.city'"):
        encoder.encode("context", [{"city": "Rome"}])


def test_rewards_keep_the_logs_unit():
    log = shop.logged(0, 300).assign(click=lambda log: log.click * 60)
    agent, reader = bandit.train(log, "linucb"), {"age": 30, "device": "PC"}
    agent.learn_many([reader] * 500, ["new"] * 500, [45] * 500)
    assert agent.explain(reader, ["new"])["mean"]["new"] == pytest.approx(45 / 60, abs=0.01)


def test_positions_and_sample_weights_are_allowed_for():
    pages = sites.pages(0, 10_000, 1)
    top = pages[(pages.position == pages.position.min()) & (pages.article == 0)].click.mean()
    mean = bandit.train(pages, "egreedy").explain({"age": 30}, [0])["mean"][0]
    assert mean == pytest.approx(top, rel=0.1)

    log = shop.logged(0, 20_000)
    kept = log[(log.click == 1) | (log.index % 5 == 0)]
    agent = bandit.train(kept.assign(sample_weight=5 - 4 * kept.click), "egreedy")
    means = agent.explain(log.iloc[0], shop.ARTICLES)["mean"]
    assert means.mean() == pytest.approx(log.click.mean(), rel=0.05)


def test_a_log_that_replay_refuses_is_refused():
    with pytest.raises(BanditError, match="propensit"):
        bandit.train(shop.logged(0, 300).drop(columns="propensity"))
    with pytest.raises(BanditError, match="explore is a number from 0 to 1"):
        bandit.train("absent.csv", explore=5)


def test_next_steps_code_trains_on_the_log_as_it_was_read(tmp_path, monkeypatch):
    name = 'it\'s\\ "odd".csv'
    log = shop.logged(0, 6000).rename(columns={"click": "opened"}).assign(mine="a0")
    log.to_csv(tmp_path / name, index=False)
    result = bandit.replay(tmp_path / name, ["linucb", "column:choice=mine"], click="opened")
    assert str(tmp_path) not in result.next_step.code
    monkeypatch.chdir(tmp_path)
    exec(result.next_step.code, code := {})
    reader = {"age": 30, "device": "PC"}
    code["learn"](reader, "new", 1)
    assert code["choose"](reader, shop.ARTICLES).probability > 0
    options = LogOptions(click="opened", ignore=("mine",))
    assert code["agent"].encoder == open_log(name, options).encoder
