from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bandit.cli.common import options
from bandit.cli.common.destination import check_destination, log_files
from bandit.cli.common.output import print_json, print_table, progress_bar, say
from bandit.errors import BanditError
from bandit.paths import replacing


def fit(
    sources: Annotated[
        list[Path], Argument(metavar="LOG|TABLE...", help="The data's file or files.")
    ],
    out: Annotated[Path, Option(metavar="FILE.nbscenario", help="The scenario to write.")],
    label: Annotated[
        str | None, Option(metavar="COL", help="It is a labelled table, with these classes.")
    ] = None,
    test: Annotated[
        str | None, Option(metavar="COL", help="It has counts from the headline tests named here.")
    ] = None,
    *,
    log_options: dict[str, Any],
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Make a scenario from a click log, a labelled table, or counts from headline tests."""
    from bandit.environments.scenario_file import SUFFIX
    from bandit.reporting.fit import CHECK, check_table
    from bandit.studies.fit.study import fit as fit_to

    if out.suffix.lower() != SUFFIX:
        raise BanditError(f"The scenario's name must end in {SUFFIX}, unlike {out}.")
    check_destination(out, force, log_files(sources, log_options))
    with progress_bar("Fitting") as progress:
        scenario = fit_to(sources, label=label, test=test, progress=progress, **log_options)
    with replacing(out, force) as draft:
        draft.write_bytes(scenario.to_bytes())
    assert scenario.site
    about = scenario.site.about
    if as_json:
        facts = {"path": str(out), "visits": scenario.visits, "articles": len(about.articles)}
        found = about.model_dump(include={"kind", "problems", "policies", "calibration"})
        print_json(facts | {"notes": scenario.notes} | found)
        return
    for note in about.notes:
        say(f"- {note}")
    if about.policies:
        say(f"\n{CHECK}")
        print_table(*check_table(about))
    say(scenario.site.verdict)
    say(f"Wrote {scenario.visits:,} visits and {len(about.articles):,} articles to {out}.")
