"""Python that trains a replay's best policy on the log, and serves it."""

import os
from dataclasses import asdict
from pathlib import Path

from bandit.logs import Log
from bandit.logs.roles import NO_OPTIONS
from bandit.policies.spec import Spec
from bandit.studies.defaults import EXPLORE
from bandit.studies.replay.rankers import ignoring_rankers
from bandit.studies.replay.simulated_log import SimulatedLog


def agent_code(spec: Spec, log: Log | SimulatedLog) -> str:
    """The user's text enters it only through `repr`."""
    plugin = spec.policy.plugin
    loading = f"bandit.load_plugin({plugin.name!r})\n" if plugin else ""
    call, taken, given = "choose(reader, pool)", "", ""
    if (positions := len(log.examination)) > 1:
        shares = [round(share, 3) for share in log.examination]
        call, taken = f"rank(reader, pool, {positions})", ", position"
        given = f", examination={shares}[position - 1]"
    return f"""import bandit

{loading}{_training(spec, log)}


def choose(reader, pool):
    # `reader` maps the log's column names to cells, and `pool` lists the ids on offer.
    # To replay again, log both with each decision's .article and .probability.
    return agent.{call}


def learn(reader, article, reward{taken}):
    agent.learn(reader, article, reward{given})
"""


def _training(spec: Spec, log: Log | SimulatedLog) -> str:
    if isinstance(log, SimulatedLog):
        return 'agent = bandit.Agent.load("agent.npz")  # as downloaded'
    usual = asdict(NO_OPTIONS)
    asked = {k: v for k, v in asdict(log.options).items() if v != usual[k] and k != "rankers"}
    options = ignoring_rankers(asked, log.options.rankers)
    files = [Path(path).absolute() for path in filter(None, [*log.paths, log.options.articles])]
    # A report is passed on, so it does not say where on this computer the files lie.
    folder = os.path.commonpath([file.parent for file in files]) if files else ""
    names = [file.relative_to(folder).as_posix() for file in files]
    if log.options.articles:
        options["articles"] = names.pop()
    source = repr(names[0] if len(names) == 1 else names) if names else "log"
    settings = [f"{key}={value!r}" for key, value in {"explore": EXPLORE, **options}.items()]
    where = "Run this in the log's folder" if names else "`log` is your DataFrame"
    return (
        f"# {where}, or take an agent that is trained already with bandit.Agent.load(path).\n"
        f"agent = bandit.train({', '.join([source, repr(spec.text), *settings])})"
    )
