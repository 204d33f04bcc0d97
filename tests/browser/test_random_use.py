"""A short version of tests/benchmarks/random_use.py."""

from tests.browser.monkey import Monkey, prepare


def test_no_page_goes_blank(racing_site, tmp_path):
    prepare(tmp_path)
    monkey = Monkey(racing_site, seed=0, lag=0.5)
    monkey.run(actions=20)
    assert monkey.done["go"] >= 4
