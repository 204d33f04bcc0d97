import shlex
import sys

import pandas as pd
import pytest

import bandit
from bandit import BanditError
from bandit.cli import main
from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import parse_spec
from bandit.store import Store
from bandit.studies import recipe
from bandit.studies.replay.log_file import write_log
from bandit.studies.replay.simulated_log import SimulatedLog
from bandit.studies.requests import TuneRequest
from bandit.studies.saved import load_study
from bandit.studies.tune.grid import make_grid, parse_grid, parse_grid_fields


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "a log.csv"
    write_log(SimulatedLog(load_scenario("classroom"), 12_000), path)
    return path


def test_the_search_is_a_comparison_and_the_winner_is_measured_on_other_seeds():
    result = bandit.tune("classroom", "linucb:ridge=2", {"alpha": [8, 0, 0.6]}, seeds=6)
    specs = [f"linucb:alpha={alpha},ridge=2" for alpha in (0, 0.6, 8)]
    assert [point.spec for point in result.grid] == specs
    search = bandit.compare("classroom", specs, seeds=6)
    assert [point.ctr for point in result.grid] == [policy.ctr for policy in search.policies]
    assert (result.best, result.notes) == (specs[1], [])
    both = bandit.compare("classroom", [result.best], seeds=12).policies[0].ctr.value
    assert result.confirmed.value == pytest.approx(2 * both - result.grid[1].ctr.value)
    assert result.table["alpha"].tolist() == [0, 0.6, 8]


@pytest.mark.parametrize(
    ("alphas", "note"),
    [
        ([4, 8, 16], "4, is on the grid's edge. Try lower"),
        ([0.01, 0.6], "0.6, is on the grid's edge. Try higher"),
        ([0, 0.6, 0.61, 8], "The top is flat: 2 settings, with alpha from 0.6 to 0.61"),
        ([0.6, 0.605, 0.61], "The grid is flat"),
    ],
)
def test_it_says_when_the_grid_misleads(alphas, note):
    assert note in " ".join(bandit.tune("classroom", "linucb", {"alpha": alphas}).notes)


def test_two_parameters_make_a_heat_map():
    result = bandit.tune("classroom", "lints", {"sigma": [0.3, 5], "ridge": [1, 2, 3]}, seeds=2)
    rates = result.table.pivot(index="ridge", columns="sigma", values="ctr")
    assert result.figure().data[0].z == pytest.approx(rates.to_numpy())
    assert result.grid[4].spec == "lints:sigma=5,ridge=2"


def test_on_a_log_the_search_never_sees_the_later_half(log):
    table, grid = pd.read_csv(log), {"alpha": [0.5, 20]}
    spoiled = table.assign(click=table["click"].where(table.index < 6000, 1 - table["click"]))
    honest, other = (bandit.tune(source, "linucb", grid) for source in (table, spoiled))
    assert honest.grid == other.grid
    assert honest.confirmed == bandit.replay(table, [honest.best], span=(0.5, 1)).policies[0].ctr
    assert other.confirmed.low > 0.6 > honest.confirmed.high


def test_a_grid_larger_than_a_line_up_works_on_a_log(log):
    result = bandit.tune(log, "ucb", {"alpha": [n / 10 for n in range(33)]}, repeats=2)
    assert len(result.grid) == 33
    assert result.best == max(result.grid, key=lambda point: point.ctr.value).spec


@pytest.mark.parametrize("name", [n for n, p in CATALOGUE.items() if p.parameters and n != "fixed"])
def test_every_parameter_has_a_usual_grid(name):
    for parameter in CATALOGUE[name].parameters:
        assert len(make_grid(parse_spec(name), {parameter.name: None}).specs) >= 4


@pytest.mark.parametrize(
    ("policy", "grid", "options", "cause"),
    [
        ("auto", [], {}, "nothing to tune"),
        ("linucb", ["epsilon=1"], {}, "no parameter 'epsilon'"),
        ("linucb", ["alpha=1,big"], {}, "must be a number"),
        ("linucb", ["alpha=0,1; 0,3"], {}, "a point for decimals"),
        ("linucb", ["alpha=0,1, 0,3"], {}, "a point for decimals"),
        ("linucb", ["alpha=1", "Alpha=2"], {}, "alpha twice"),
        ("linucb-hybrid", ["alpha", "ridge", "shared_ridge"], {}, "one or two"),
        ("linucb", [f"alpha={','.join(map(str, range(401)))}"], {}, "limit is 400"),
        ("linucb", [], {"repeats": 3}, "repeats cannot apply to a scenario"),
    ],
)
def test_a_bad_sweep_is_refused(policy, grid, options, cause):
    with pytest.raises(BanditError, match=cause):
        bandit.tune("classroom", policy, parse_grid(grid), **options)


@pytest.mark.parametrize("source", ["settings", "file", "log"])
def test_the_command_and_the_python_repeat_the_study(source, log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    changes = {"articles": 4, "constant": True, "lifetime_hours": [1, 9]}
    scenario = load_scenario("classroom", changes)
    if source == "file":
        scenario = load_scenario(scenario, {"stories": []})
    request = TuneRequest(
        source=[str(log)] if source == "log" else scenario,
        policy="linucb:ridge=2",
        grid={"alpha": [0.25, 1]},
        seed=3,
        learn_share=0.5,
        options={"repeats": 2, "ignore": ["Investors"]} if source == "log" else {"seeds": 2},
    )
    assert recipe.needs_file(request) == (source == "file")
    (tmp_path / (recipe.FILE_STEM + scenario.suffix)).write_text(scenario.to_toml())
    expected, names = request.run(silent), {}
    exec(recipe.python(request), names)
    monkeypatch.setattr(sys, "argv", shlex.split(recipe.command(request)))
    with pytest.raises(SystemExit, match="0"):
        main()
    assert names["result"] == load_study(Store(), 1).result == expected


@pytest.mark.parametrize(
    "options", [{"features": ['fans, "keen"']}, {"features": []}, {"ignore": ["a,b"]}]
)
def test_the_command_names_the_same_columns(options, log, tmp_path, monkeypatch):
    table = pd.read_csv(log, nrows=1000)
    table.columns = [*table.columns[:-2], 'fans, "keen"', "a,b"]
    table.to_csv(path := tmp_path / "commas.csv", index=False)
    request = TuneRequest(
        source=[str(path)], policy="linucb", grid={"alpha": [1]}, options=options | {"repeats": 1}
    )
    monkeypatch.setattr(sys, "argv", shlex.split(recipe.command(request)))
    with pytest.raises(SystemExit, match="0"):
        main()
    assert load_study(Store(), 1).result == request.run(silent)


def test_a_decimal_comma_in_a_field_is_not_two_values():
    for text in "0,5", " 1,5 ", "0.1, 0,5":
        with pytest.raises(BanditError, match="one number or two"):
            parse_grid_fields({"alpha": text})
    for text in "0, 5", "0 5":
        assert (
            parse_grid_fields({"alpha": text}) == parse_grid(["alpha=0,5"]) == {"alpha": ["0", "5"]}
        )
    assert parse_grid_fields({"alpha": "0.1,1,2"}) == {"alpha": ["0.1", "1", "2"]}
