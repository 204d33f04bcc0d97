from dataclasses import asdict

from bandit.cli.common.options import Json
from bandit.cli.common.output import print_json, print_table


def policies(as_json: Json = False) -> None:
    """List the policies, with their parameters and defaults."""
    from bandit.policies.catalogue import CATALOGUE
    from bandit.policies.spec import write_spec

    catalogue = CATALOGUE.values()
    if as_json:
        listed = [
            {"name": p.name, "summary": p.summary, "parameters": list(map(asdict, p.parameters))}
            for p in catalogue
        ]
        print_json({"policies": listed})
        return
    rows = [(write_spec(p.name, p.defaults), p.summary) for p in catalogue]
    print_table(["Spec, with its defaults", "What it does"], rows, numbers=False)
    parameters = dict.fromkeys(p for policy in catalogue for p in policy.parameters)
    rows = [(p.name, p.help) for p in parameters]
    print_table(["Parameter", "Meaning"], rows, numbers=False)
