"""The manual's examples run, and its tables are complete."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from bandit.cli import main
from bandit.environments.scenario import built_in_scenarios, load_scenario
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import write_spec

ROOT = Path(__file__).resolve().parents[1]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)
    assert found
    return found


def test_the_commands_and_the_python_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_policy.py").write_text(examples("docs/own-policy.md", "python")[0])
    commands = [
        c
        for page in ("reference", "own-policy", "tuning")
        for c in examples(f"docs/{page}.md", "sh")
    ]
    for line in "".join(commands).splitlines():
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        with pytest.raises(SystemExit) as exit:
            main()
        assert exit.value.code == 0, line
    for page in ("README.md", "docs/reference.md", "docs/confidence.md", "docs/tuning.md"):
        for code in examples(page, "python"):
            exec(code, {})


def test_the_example_scenario_loads(tmp_path):
    path = tmp_path / "example.toml"
    path.write_text(examples("docs/scenarios.md", "toml")[0])
    assert load_scenario(path).readers[0].name == "Commuters"


def test_every_policy_and_scenario_has_its_row():
    for policy in CATALOGUE.values():
        assert f"| `{write_spec(policy.name, policy.defaults)}` |" in read("docs/policies.md")
    for name in built_in_scenarios():
        assert f"| `{name}` |" in read("docs/scenarios.md")


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", read(path).lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], page
