import json
import tomllib

import pytest
from streamlit.material_icon_names import ALL_MATERIAL_ICONS

from bandit.environments.loading import load_scenario
from bandit.environments.protocol import Article
from bandit.paths import DATA
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import parse_line_up
from bandit.runs import play
from bandit.runs.play_words import sentence
from bandit.runs.run import Run
from bandit.ui.play.icons import icon_of
from bandit.ui.play.view import columns


def test_every_icon_is_one_that_streamlit_ships():
    icons = {icon_of(headline) for headline in load_scenario("edition").headlines}
    assert len(icons) > 150
    assert (
        icons | tomllib.loads((DATA / "topic_icons.toml").read_text()).keys() <= ALL_MATERIAL_ICONS
    )


@pytest.mark.parametrize(
    ("topic", "icon"),
    [("Local SPORTS", "location_city"), ("Business", "trending_up"), ("Wörter", "newspaper")],
)
def test_a_users_headline_gets_its_topics_icon(topic, icon):
    assert icon_of(Article("1", topic, "Mine", "", [])) == icon


@pytest.mark.parametrize("positions", [1, 3])
def test_every_policy_has_a_column_whose_bars_stay_in_their_tracks(positions):
    specs = parse_line_up([name if name != "fixed" else "fixed:article=2" for name in CATALOGUE])
    run = Run.start(load_scenario("front-page", {"positions": positions}), 0, specs)
    run.play_state.setup.featured = list(range(len(specs)))
    for _ in range(3):
        shown = play.offer_round(run)
        assert sentence(run, shown).endswith(".")
        for column in json.loads(json.dumps(columns(run, shown), allow_nan=False)):
            assert len({card["id"] for card in column["cards"]}) == positions
            for card in column["cards"]:
                assert 0 <= card["estimate"] <= card["estimate"] + card["bonus"] <= 1 + 1e-9
            assert all(0 <= bar["height"] <= 1 for bar in column["tastes"])
        play.answer(run, shown, ["1", "2", "3"])
