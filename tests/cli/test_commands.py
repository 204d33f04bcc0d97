import os
import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import pytest

from bandit.policies.catalogue import CATALOGUE
from bandit.store import Store
from bandit.studies.saved import load_study
from tests.benchmarks.kills import killed_and_straight_run, killed_and_straight_study

COMMAND = [sys.executable, "-m", "bandit.cli"]


def test_policies_and_scenarios_are_listed(cli):
    assert [p["name"] for p in cli("policies", "--json")["policies"]] == list(CATALOGUE)
    assert "linucb:alpha=0.3,ridge=1" in cli("policies")
    assert cli("scenarios", "--json")["scenarios"][0]["name"] == "today"
    assert "visits_per_day" in cli("scenarios")
    assert cli("--version") == f"newsbandit {version('newsbandit')}\n"


def test_compare_prints_the_contracts_json_and_saves_the_study(cli):
    specs = ["LinUCB:alpha=1.0", "random"]
    result = cli("compare", "classroom", "-p", specs[0], "-p", specs[1], "--seeds", 3, "--json")
    assert (result["visits"], result["seeds"]) == (5000, 3)
    assert result["random_ctr"] < result["best_single_ctr"] < result["oracle_ctr"]
    assert [policy["spec"] for policy in result["policies"]] == specs
    for name in ("ctr", "deployed_ctr", "regret"):
        assert list(result["policies"][0][name]) == ["value", "low", "high"]
    (pair,) = result["pairs"]
    assert (pair["a"], pair["b"], pair["winner"]) == (*specs, specs[0])
    ctrs = [policy["ctr"]["value"] for policy in result["policies"]]
    assert pair["difference"]["value"] == pytest.approx(ctrs[0] - ctrs[1])
    (summary,) = Store().studies.summaries()
    study = load_study(Store(), summary.id)
    assert "is a study, not a run" in cli("runs", "show", study.name, status=2)
    assert study.request.run(lambda fraction: None) == study.result


def test_a_result_is_not_lost_to_a_bad_database(cli, database):
    database.write_text("notes\n" * 100)
    assert "beats random" in cli("compare", "classroom")


def test_log_then_replay(cli, tmp_path):
    path = tmp_path / "log.csv"
    written = cli("log", "classroom", path, "--visits", 9000, "--json")
    table = pd.read_csv(path)
    assert table.columns.tolist() == [
        "article",
        "click",
        "propensity",
        "pool",
        "Sports fans",
        "Investors",
    ]
    result = cli("replay", path, "--json")
    assert (result["events"], result["clicks"], result["articles"]) == (9000, written["clicks"], 3)
    assert result["logged_ctr"] == pytest.approx(table["click"].mean())
    assert result["policies"][2]["gain"]["low"] > 0
    assert "use replay" in cli("compare", path, status=2)
    assert cli("inspect", path, "--json").items() <= result.items()
    text = cli("replay", path, "--report", tmp_path / "rapport é.html")
    assert "linucb beats random" in text
    assert "Next step: Try " in text
    assert "linucb beats random" in (tmp_path / "rapport é.html").read_text(encoding="utf-8")


def test_a_run_continues_only_as_it_began(cli):
    start = ["run", "classroom", "--name", "[b]x", "-p", "linucb", "--seed", 4]
    assert cli(*start, "--visits", 300).startswith("[b]x: 300 visits")
    assert cli("run", "--name", "[b]x", "--visits", 900, "--json")["visits"] == 900
    assert cli(*start, "--visits", 100, "--json")["visits"] == 900
    for change in (["today"], ["--seed", 0], ["-p", "lints"], ["--set", "articles=4"]):
        assert "was started with" in cli(
            "run", "--name", "[b]x", "--visits", 999, *change, status=2
        )


@pytest.mark.parametrize("experiment", [killed_and_straight_run, killed_and_straight_study])
def test_killed_work_resumes_to_the_same_result(experiment, tmp_path):
    resumed, straight = experiment(tmp_path, kills=2)
    assert resumed == straight


def test_tune_prints_the_contracts_json(cli):
    arguments = ["tune", "classroom", "-p", "linucb", "--grid", "alpha=0.5,9", "--seeds", 3]
    result = cli(*arguments, "--json")
    assert [point["spec"] for point in result["grid"]] == ["linucb:alpha=0.5", "linucb:alpha=9"]
    assert result["best"] == "linucb:alpha=0.5"
    assert list(result["confirmed"]) == list(result["grid"][0]["ctr"]) == ["value", "low", "high"]
    assert "grid's edge" in cli(*arguments)


def test_paper_sets_our_figures_beside_the_published_ones(cli):
    text = cli("paper", "--seeds", 2, "--visits-per-day", 24)
    assert all(part in text for part in ("from a simulation", "Li, Chu", "(1.73)", "(1.45)"))


def test_a_log_of_fresh_pools_reads_back(cli, tmp_path):
    path = tmp_path / "wire.csv"
    cli("log", "wire", path, "--visits", 3000, "-p", "squarecb", "--set", "articles=30")
    table = pd.read_csv(path, dtype=str)
    assert all(row.article in row.pool.split("|") for row in table.itertuples())
    assert set(table["pool"].str.count(r"\|")) == {4}
    found = cli("inspect", path, "--json")
    assert (found["articles"], len(found["features"]), found["uniform"]) == (30, 21, False)


def test_runs_are_listed_shown_moved_and_deleted(cli, tmp_path, monkeypatch):
    name, file = "[red]=Урок\x1b[2J", tmp_path / "mon cours é.nbrun"
    made = cli("run", "classroom", "--name", name, "--visits", 200, "--json")
    assert "[red]=Урок\\x1b[2J" in cli("runs", "list")
    cli("runs", "export", name, file)
    cli("runs", "delete", name)
    assert cli("runs", "list", "--json") == {"runs": []}
    monkeypatch.setenv("NEWSBANDIT_DB", str(tmp_path / "другая машина.db"))
    assert cli("runs", "import", file, "--json") == {"name": name}
    assert cli("runs", "show", name, "--json") == made
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert b"[red]=\\u0423" in subprocess.check_output([*COMMAND, "runs", "list"], env=ascii_only)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare nowhere", "no scenario 'nowhere'"),
        ("compare -p linucb:alpha=-1", "alpha must be"),
        ("compare --set articles=none", "articles"),
        ("compare classroom -p fixed:article=4", "never arrives"),
        ("log today out.csv -p random -p egreedy", "one policy"),
        ("compare --visits 0", "visits must be"),
        ("compare --seeds many", "--seeds"),
        ("run --name x --visits -1", "visits must be"),
        ("log today out.xlsx", "must end in"),
        ("log today missing/out.csv", "Cannot write"),
        ("replay missing.csv", "missing.csv"),
        ("replay log.csv --report log.csv", "must end in .html"),
        ("paper --visits-per-day 0", "visits_per_day"),
        ("tune todya", "no scenario 'todya'"),
        ("tune missing.csv --set delay=3", "--set cannot apply"),
        ("tune today --uniform", "uniform cannot apply"),
        ("policies --plugin missing.py", "Cannot read the plugin"),
        ("log classroom out.csv -p lints", "no exact propensities"),
        ("runs show nothing", "no run named"),
        ("runs import missing.nbrun", "Cannot read"),
        ("backup copy", "nothing to back up"),
        ("restore missing.db", "no file at missing.db"),
        ("run sparse -p linucb --set articles=1000 --set segments=256 --name x --visits 0", "GB"),
        pytest.param("compare --set articles=" + "[" * 5000, "nested too deeply", id="nested"),
    ],
)
def test_bad_input_is_one_plain_message(cli, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    message = cli(*arguments.split(), status=2)
    assert cause in message
    assert "Traceback" not in message
    assert [path for path in tmp_path.iterdir() if ".db" not in path.name] == []
