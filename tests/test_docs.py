"""The manual's examples print what it shows, its tables are complete, and its links resolve.

Every `console` and `pycon` block is run, in the page's order, in a folder that holds the
walk-through's log. In the output shown, `...` stands for any text, line breaks are free, and a
command with no output need only succeed.
"""

import doctest
import re
import shlex
import sys
from pathlib import Path

import pytest

from bandit.cli import main
from bandit.environments.loading import built_in_scenarios, load_scenario
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import write_spec

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
WALKTHROUGHS = "docs/walkthroughs.md"
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, languages):
    """The language and text of each fenced block."""
    return re.findall(rf"^```({languages})\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def first_block(page, language):
    return blocks(page, language)[0][1]


def close(shown, printed):
    """Allows for another processor's rounding: 0.5%, or one in the last decimal place."""
    decimals = len(shown.partition(".")[2])
    shown, printed = (float(number.replace(",", "")) for number in (shown, printed))
    return abs(shown - printed) <= max(0.005 * shown, 1.01 * 10**-decimals if decimals else 0)


def shows(shown, printed):
    """Whether `shown` is `printed`, but for spacing, tables' rules, rounding and `...`."""
    shown, printed = (" ".join(text.replace("─", "").split()) for text in (shown, printed))
    parts = [re.split(NUMBER, part.strip()) for part in shown.split("...")]
    pattern = ".*?".join(f"({NUMBER})".join(map(re.escape, words)) for words in parts)
    found = re.fullmatch(pattern, printed)
    return bool(found) and all(map(close, re.findall(NUMBER, shown), found.groups()))


class Checker(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        return shows(want, got)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, and returns its standard output."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        with pytest.raises(SystemExit) as exit:
            main()
        printed = capsys.readouterr()
        assert exit.value.code == 0, f"{line}\n{printed.err}"
        return printed.out

    return run


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console|pycon")])
def test_the_examples_print_what_is_shown(page, run):
    Path("my_policy.py").write_text(first_block("docs/own-policy.md", "python"))
    Path("mine.csv").write_text(first_block("docs/logs.md", "csv"))
    if page != WALKTHROUGHS and "clicks.csv" in read(page):
        run(re.search(r"newsbandit log .*", read(WALKTHROUGHS))[0])
    names = {}
    for language, text in blocks(page, "console|pycon"):
        if language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                line, _, shown = example.partition("\n")
                printed = run(line)
                assert shows(shown or "...", printed), f"{line} printed\n{printed}"
        else:
            session, failures = doctest.DocTestParser().get_doctest(text, names, page, page, 0), []
            runner = doctest.DocTestRunner(Checker(), verbose=False)
            runner.run(session, out=failures.append, clear_globs=False)
            assert not failures, "".join(failures)
            names = session.globs


@pytest.mark.parametrize(
    ("shown", "same"),
    [
        ("a beats b by 1.25\npoints in 5,000 visits.", True),
        ("a beats b by 1.26 points ...", True),
        ("... in 5,000 visits.", True),
        ("a beats b by 1.28 points ...", False),
        ("... in 5,100 visits.", False),
        ("b beats a ...", False),
        ("a beats b", False),
    ],
)
def test_stale_output_would_be_noticed(shown, same):
    assert shows(shown, "a beats b by 1.25 points in 5,000 visits.\n") == same


def test_the_example_scenario_loads(tmp_path):
    path = tmp_path / "example.toml"
    path.write_text(first_block("docs/scenarios.md", "toml"))
    assert load_scenario(path).readers[0].name == "Commuters"


def test_every_policy_and_scenario_has_its_row():
    for policy in CATALOGUE.values():
        assert f"| `{write_spec(policy.name, policy.defaults)}` |" in read("docs/policies.md")
    for name in built_in_scenarios():
        assert f"| `{name}` |" in read("docs/scenarios.md")


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"]({page}" not in read("README.md")] == []


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
            path = (ROOT / page).parent / target if target else ROOT / page
            assert path.exists(), (page, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", read(path).lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, (page, target, anchor)
