from itertools import combinations

import numpy as np
import pytest
from plotly.colors import hex_to_rgb

from bandit.charts.style import pens
from bandit.environments.loading import load_scenario

# Machado, Oliveira and Fernandes 2009, at full severity.
SIGHTS = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])


def cielab(colour, sight):
    linear = (np.array(hex_to_rgb(colour)) / 255) ** 2.2
    x, y, z = np.cbrt(TO_XYZ @ np.dot(sight, linear).clip(0, 1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHTS)
def test_colour_blind_readers_can_tell_the_usual_policies_apart(sight):
    seen = [cielab(pen.colour, SIGHTS[sight]) for pen in pens(load_scenario("today").line_up)]
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 14
