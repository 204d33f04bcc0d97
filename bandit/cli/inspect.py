from typing import Any

from bandit.cli.common.options import Json, Logs
from bandit.cli.common.output import print_json, print_table, progress_bar, say


def inspect(logs: Logs, *, log_options: dict[str, Any], as_json: Json = False) -> None:
    """Say how a click log would be read and how far it can be trusted, without replaying it."""
    from bandit.logs import LogOptions, open_log
    from bandit.logs.checks.diagnostics import BALANCE

    with progress_bar("Reading") as progress:
        log = open_log(logs, LogOptions.typed(**log_options), progress)
    if as_json:
        counts = {"events": log.events, "clicks": log.clicks, "articles": len(log.articles)}
        more = {"features": log.features, "uniform": log.uniform, "notes": log.notes}
        pages = {"positions": log.positions, "examination": log.examination}
        print_json({**counts, "readers": log.readers, **more, **pages})
        return
    found = log.inspection
    say(found.summary)
    print_table(*found.readable_uses(), numbers=False)
    for remark in found.remarks:
        say(f"- {remark}")
    say(f"\n{found.pool.summary}" if found.remarks else found.pool.summary)
    if found.pool.changes:
        print_table(*found.pool.readable_table())
    else:
        say()
    if balance := found.trust.balance:
        say(f"{BALANCE} Bars grow with the evidence of an excess.")
        print_table(*balance.readable_table())
    say(found.trust.headline)
    for finding in (*found.trust.doubts, *found.trust.grounds):
        say(f"- {finding}")
