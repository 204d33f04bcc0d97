"""Fills Numba's cache with every policy, ahead of the tests."""

from bandit.engine.warm_up import warm_up
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import parse_spec, write_spec

if __name__ == "__main__":
    warm_up(parse_spec(write_spec(name, policy.defaults)) for name, policy in CATALOGUE.items())
