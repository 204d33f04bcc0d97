import pytest

from bandit import BanditError
from bandit.policies.spec import parse_line_up, parse_spec


@pytest.mark.parametrize("text", ["linucb", "LinUCB: Ridge = 1.0, alpha=.30,", "linucb:alpha=3e-1"])
def test_spellings_share_one_canonical_spec(text):
    spec = parse_spec(text)
    assert (spec.text, spec.canonical) == (text, "linucb:alpha=0.3,ridge=1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("linucbb", "no policy 'linucbb'"),
        ("linucb:epsilon=1", "It takes alpha, ridge"),
        ("linucb:alpha=0,3", "a point for decimals"),
        ("linucb:alpha=high", "must be a number"),
        ("linucb:alpha=nan", "alpha must be from"),
        ("linucb:ridge=0", "ridge must be from"),
        ("linucb:alpha=1,alpha=2", "twice"),
        ("egreedy:epsilon=1.5", "from 0 to 1"),
        ("fixed", "needs article"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(BanditError, match=cause):
        parse_spec(text)


@pytest.mark.parametrize("count", [0, 33])
def test_a_line_up_has_limits(count):
    with pytest.raises(BanditError, match="1 to 32"):
        parse_line_up(["random"] * count)
