from bandit.cli.common.options import Json
from bandit.cli.common.output import print_json, print_table


def scenarios(as_json: Json = False) -> None:
    """List the built-in scenarios, and the settings that --set can change."""
    from bandit.environments.loading import built_in_scenarios, load_scenario
    from bandit.environments.scenario import Scenario

    built_in = [load_scenario(name) for name in built_in_scenarios()]
    if as_json:
        print_json({"scenarios": [s.model_dump(exclude={"headlines"}) for s in built_in]})
        return
    rows = [(s.name, s.description, "\n".join(s.line_up)) for s in built_in]
    print_table(["Scenario", "What it is", "Its line-up"], rows, numbers=False)
    fields = Scenario.model_fields.items()
    settings = [(name, field.description) for name, field in fields if field.description]
    print_table(["Setting", "Meaning"], settings, numbers=False)
