import pytest

from bandit.policies.catalogue import CATALOGUE
from bandit.policies.names import TITLES, display_names, split_at_specs


def test_every_built_in_policy_has_a_name_of_its_own():
    built_in = [name for name, policy in CATALOGUE.items() if not policy.plugin]
    assert len({TITLES[name] for name in built_in}) == len(built_in)


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        (["linucb:alpha=1", " LinUCB-Hybrid:ridge=5"], ["LinUCB", "Hybrid LinUCB"]),
        (["egreedy", "egreedy:epsilon=.20"], ["ε-greedy (ε = 0.1)", "ε-greedy (ε = 0.2)"]),
        (["linucb:ridge=2", "linucb:alpha=0.3"], ["LinUCB (ridge = 2)", "LinUCB (ridge = 1)"]),
        (["linucb", "linucb:alpha=0.3"], ["LinUCB", "LinUCB #2"]),
        (["my-own:k=1,n=2", "my-own:k=3,n=2"], ["My own (k = 1)", "My own (k = 3)"]),
        (["my-own:k=1", "my-own", "linucb:gone"], ["My own (k = 1)", "My own", "LinUCB"]),
    ],
)
def test_a_name_has_only_the_settings_that_tell_two_apart(specs, names):
    assert display_names(specs) == names


def test_specs_are_found_whole_in_a_sentence_and_plain_words_are_not():
    specs = ["linucb", "linucb:alpha=1", "random", "ucb"]
    sentence = "linucb:alpha=1 beats linucb, not linucb-hybrid. Log at random to see that random is"
    assert split_at_specs(sentence, specs)[1::2] == ["linucb:alpha=1", "linucb", "random"]
    assert split_at_specs(sentence, []) == [sentence]
