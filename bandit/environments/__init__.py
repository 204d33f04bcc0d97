"""Where visits come from: the `Environment` protocol, scenarios, and the simulator."""
