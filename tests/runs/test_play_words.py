import re
from collections import Counter

import numpy as np

from bandit.environments.loading import load_scenario
from bandit.policies.names import display_names
from bandit.policies.spec import parse_line_up
from bandit.runs import play
from bandit.runs.play_words import BEST_GUESS, EXPLORING, RANDOM, invitation, reasons, sentence
from bandit.runs.run import Run

EDITION = load_scenario("edition")


def start(specs=EDITION.line_up, seed=0):
    return Run.start(EDITION, seed, parse_line_up(specs))


def why(run):
    shown = play.offer_round(run)
    return [reasons(run.specs[policy], scored) for policy, scored in shown.scores.items()]


def test_each_card_has_its_reason():
    run = start(
        ["linucb:alpha=0.5", "egreedy-disjoint:epsilon=0", "fixed:article=2", "egreedy:epsilon=1"]
    )
    assert why(run)[:3] == [[EXPLORING] * 4, [RANDOM] * 4, ["Always shown", *[RANDOM] * 3]]
    shown = play.offer_round(run)
    play.answer(run, shown, [story.id for story in shown.pool])
    assert why(run)[:2] == [[BEST_GUESS] * 4] * 2
    assert why(run)[3] == [RANDOM] * 4


def test_every_sentence_is_borne_out_by_the_pages_and_the_bars():
    kinds = Counter()
    for seed in range(12):
        run, rng = start(seed=seed), np.random.default_rng(seed)
        names, now = display_names(run.names), play.offer_round(run)
        policy, topic = f"({'|'.join(names)})", r"(\w+)"
        for _ in range(9):
            then = now
            pages = [story for at in then.scores for story in then.page(at)]
            opened = [s for s in pages if rng.random() < (0.6 if s.topic == "Sport" else 0.03)]
            play.answer(run, then, [story.id for story in opened])
            now = play.offer_round(run)
            said = sentence(run, now)
            if found := re.fullmatch(f"You (opened|passed over) {topic}, and {policy} (.*)", said):
                verb, about, at, claim = found[1], found[2], names.index(found[3]), found[4]
                assert (verb == "opened") == any(story.topic == about for story in opened)
                had, has = ([s.topic for s in r.page(at)].count(about) for r in (then, now))
                old, new = then.tastes[at].get(about), now.tastes[at][about]
                way = "up" if verb == "opened" else "down"
                since = "" if old is None else f", {way} from {old:.0%}"
                true = {
                    f"now gives it {has} of its 4 places, up from {had}.": has > had,
                    "has taken it off the page.": had > has == 0,
                    f"now puts your chance of opening it at {new:.0%}{since}.": (
                        new > (old or 0) if way == "up" else new < (old or 0)
                    ),
                }
                assert true[claim]
                kinds[verb, claim.split()[1]] += 1
            elif found := re.fullmatch(f"{policy} is trying {topic}, where .*", said):
                at = names.index(found[1])
                assert found[2] in {story.topic for story in now.page(at)} - now.tastes[at].keys()
                kinds["trying"] += 1
            elif found := re.match(
                f"A story retired.* on {topic} .*\\. {policy} starts it at (.*?),", said
            ):
                (place,) = (n for n, story in enumerate(now.pool) if story.id != then.pool[n].id)
                mean = min(now.scores[names.index(found[2])].mean[place], 1)
                assert (found[1], found[3]) == (now.pool[place].topic, f"{mean:.0%}")
                kinds["retired"] += 1
            else:
                found = re.fullmatch(f"{policy} thinks that you like {topic} most.*", said)
                tastes = now.tastes[names.index(found[1])]
                assert tastes[found[2]] == max(tastes.values())
    assert len(kinds) == 6, kinds


def test_a_change_that_was_not_the_persons_doing_is_not_put_down_to_them():
    run = start()
    assert "knowing nothing of you" in sentence(run, play.offer_round(run))
    shown = play.offer_round(run)
    play.answer(run, shown, [story.id for story in shown.pool])
    play.set_up(run, {"persona": "Weekend cook"})
    assert re.match("You are now 85% Homebodies.* changes ", sentence(run, play.offer_round(run)))
    play.set_up(run, {"persona": "Season-ticket holder"})
    run.advance(2000)
    said = sentence(run, play.offer_round(run))
    assert re.match("2,000 simulated readers so far.* like Sport most", said)


def test_the_person_is_invited_to_be_another_reader_and_then_to_come_back():
    run, invited = start(["random"]), {}
    for turn in range(12):
        if persona := invitation(run, play.offer_round(run)):
            invited[turn] = persona.name
            play.set_up(run, {"persona": persona.name})
        play.answer(run, play.offer_round(run), [])
    assert invited == {5: "Weekend cook", 8: "Season-ticket holder"}
    assert sentence(run, play.offer_round(run)) == "No policy here learns, whatever you open."
