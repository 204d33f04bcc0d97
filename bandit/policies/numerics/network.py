"""A small ReLU network with an output for each article, and its training.

A layer's last column is its bias. An outcome says nothing of the other articles' outputs, a loss
that scikit-learn's networks cannot express.
"""

from collections.abc import Sequence

import numpy as np

from bandit.visits import Floats, Ints

_BATCH = 128
_STEP_SIZE = 0.005


def random_layer(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    return rng.normal(0, (2 / shape[1]) ** 0.5, shape)


def activations(layers: Sequence[Floats], contexts: Floats) -> list[Floats]:
    """The input and each layer's output, a row for each context, each ending in a 1."""
    ones = np.ones((len(contexts), 1))
    found = [np.hstack([contexts, ones])]
    for layer in layers:
        found.append(np.hstack([np.maximum(found[-1] @ layer.T, 0), ones]))
    return found


def gradients(
    layers: Sequence[Floats],
    heads: Floats,
    contexts: Floats,
    shown: Ints,
    rewards: Floats,
    q: Floats,
) -> list[Floats]:
    """Of half the mean of (q output - reward)^2, for those shown: by layer, then heads."""
    *inputs, last = activations(layers, contexts)
    errors = (q * (q * (last * heads[shown]).sum(axis=1) - rewards))[:, None] / len(rewards)
    found = [np.zeros_like(heads)]
    np.add.at(found[0], shown, errors * last)
    back = errors * heads[shown]
    for layer, below in zip(layers[::-1], inputs[::-1], strict=True):
        back = (back * (last > 0))[:, :-1]
        found.insert(0, back.T @ below)
        back, last = back @ layer, below
    return found


def train(
    layers: Sequence[Floats],
    heads: Floats,
    rows: tuple[Floats, Ints, Floats, Floats],
    steps: int,
    rng: np.random.Generator,
) -> None:
    """Adam on random batches of `rows`, with a step that falls to nothing. Works in place."""
    weights = [*layers, heads]
    means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
    for step, batch in enumerate(rng.integers(len(rows[0]), size=(steps, _BATCH)), 1):
        size = _STEP_SIZE * (1 - (step - 1) / steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        slopes = gradients(layers, heads, *(column[batch] for column in rows))
        for w, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            w -= size * mean / (np.sqrt(square) + 1e-8)
