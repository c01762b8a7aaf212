from collections import Counter

import numpy as np
import pytest
from pytest import approx

from alfven.bench.torus import Links, parse_torus
from alfven.errors import InputError


def walk(torus, source, target):
    """The links of one route, a hop at a time."""
    here, there = (list(np.unravel_index(node, torus, order="F")) for node in (source, target))
    for axis, side in enumerate(torus):
        ahead = (there[axis] - here[axis]) % side
        step = -1 if 2 * ahead > side or (2 * ahead == side and here[axis] % 2) else 1
        while here[axis] != there[axis]:
            yield (*here, axis, step)
            here[axis] = (here[axis] + step) % side


@pytest.mark.parametrize("torus", [(5,), (2, 1, 4), (4, 3, 6)])
def test_loads_and_hops_are_those_of_walking_every_route(torus):
    random = np.random.default_rng(1)
    source, target = random.integers(np.prod(torus), size=(2, 300))
    size, loads, hops = random.integers(1, 99, 300).astype(float), Counter(), []
    for start, end, amount in zip(source, target, size, strict=True):
        route = list(walk(torus, start, end))
        loads.update(dict.fromkeys(route, amount))
        hops.append(len(route))
    links = Links(torus)
    links.add(source, target, size)
    assert sorted(filter(None, links.loads())) == sorted(loads.values())
    assert (links.most_hops, links.mean_hops) == (max(hops), approx(np.average(hops, weights=size)))


@pytest.mark.parametrize("text", ["", "4x", "4x0x2", "-4x2", "4,4", "2x" * 7 + "2", "9" * 30])
def test_a_bad_shape_is_refused(text):
    with pytest.raises(InputError, match="--torus"):
        parse_torus(text)
