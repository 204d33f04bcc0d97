"""The Material Symbol in a story's picture."""

import csv
import re
import tomllib
from functools import cache

from bandit.environments.protocol import Article
from bandit.paths import DATA


def icon_of(story: Article) -> str:
    """A built-in headline's own, or else its topic's."""
    if story.headline in _by_headline():
        return _by_headline()[story.headline]
    words = (word.removesuffix("s") for word in re.findall(r"\w+", story.topic.lower()))
    return next(filter(None, map(_by_word().get, words)), "newspaper")


@cache
def _by_headline() -> dict[str, str]:
    with (DATA / "headlines.csv").open(encoding="utf-8", newline="") as file:
        return {row["headline"]: row["icon"] for row in csv.DictReader(file)}


@cache
def _by_word() -> dict[str, str]:
    table = tomllib.loads((DATA / "topic_icons.toml").read_text(encoding="utf-8"))
    return {word.removesuffix("s"): icon for icon, words in table.items() for word in words}
