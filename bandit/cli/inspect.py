from bandit.cli import log_options as read
from bandit.cli.options import Json, Plugins
from bandit.cli.output import print_json, progress_bar, say
from bandit.text import counted


def inspect(
    logs: read.Logs,
    article: read.Article = None,
    click: read.Click = None,
    propensity: read.Propensity = None,
    pool: read.Pool = None,
    features: read.Features = None,
    articles: read.Articles = None,
    uniform: read.Uniform = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Say how a click log would be read, without replaying it."""
    from bandit.logs import LogOptions, open_log

    options = read.gather(article, click, propensity, pool, features, articles, uniform)
    with progress_bar("Reading") as progress:
        log = open_log(logs, LogOptions.typed(**options), progress)
    counts = {"events": log.events, "clicks": log.clicks, "articles": len(log.articles)}
    if as_json:
        print_json({**counts, "features": log.features, "uniform": log.uniform, "notes": log.notes})
        return
    say(f"{log.name}: {', '.join(counted(n, noun[:-1]) for noun, n in counts.items())}.")
    say(f"The context: {', '.join(log.features)}.")
    for note in log.notes:
        say(f"- {note}")
