"""Cases that nobody would write by hand: absurd values, and options in any combination."""

import random
from pathlib import Path
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from gathering import gathered

import alfven
from alfven.case.validate import keys_of
from alfven.driver.cost import estimate
from alfven.errors import AlfvenError
from alfven.models.registry import MODULES, find_model
from alfven.parallel.launcher import world
from alfven.parallel.threads import start_threads

pytestmark = [pytest.mark.parametrize("model", MODULES), pytest.mark.usefixtures("no_hang")]

ABSURD = [0, 1, -1, 2, 3, 0.5, -0.5, 1e-30, 1e30, -1e30, 1e-300, 1e300, 2**31, 2**63, True, "1/x"]


def small_case(model):
    return alfven.load(Path(__file__).with_name("cases") / f"{model}.toml")


def keys(case):
    """Each with its type and its value. Of a list of tables, the first."""
    tables = case.model_dump()
    for key, field in keys_of(type(case)):
        parts, value = [], tables
        for name in key.split("."):
            if isinstance(value, list):
                parts[-1], value = f"{parts[-1]}[0]", value[0] if value else None
            parts.append(name)
            value = (value or {}).get(name)
        yield ".".join(parts), field.annotation, value


def choices(kind):
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [True, False] if kind is bool else [c for part in get_args(kind) for c in choices(part)]


def state_after(base, settings, steps, threads):
    """Or the message. None if the case has become too large for a test."""
    start_threads(world(), threads)
    try:
        case = alfven.load(base, settings)
        if estimate(case).units > 30 * estimate(base).units:
            return None
        simulation = find_model(case.model).start(case, world())
        while not simulation.finished and simulation.step < steps:
            simulation.advance(steps - simulation.step, np.inf)
    except AlfvenError as error:
        return str(error)
    arrays = gathered(simulation.state(), world()) | {
        "row": np.array([*simulation.scalars().values()])
    }
    return {name: values.tobytes() for name, values in arrays.items()}


@pytest.mark.parametrize("rounds", [60, pytest.param(10_000, marks=pytest.mark.slow)])
def test_any_value_takes_a_step_or_gives_a_message(model, rounds):
    base = small_case(model)
    settings = [
        {key: [value] * len(present) if isinstance(present, list) else value}
        for key, _, present in keys(base)
        for value in ABSURD
    ]
    outcomes = []
    for setting in random.Random(model).sample(settings, min(rounds, len(settings))):
        print(setting)
        outcomes.append(state_after(base, setting, steps=1, threads=1))
    assert {str, dict} <= set(map(type, outcomes))
    assert max(len(each) for each in outcomes if isinstance(each, str)) < 1000


@pytest.mark.parametrize("rounds", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_threads_change_no_bit_with_any_options_and_sizes(model, rounds):
    base, dice = small_case(model), random.Random(model)
    options = [
        (key, choices(kind))
        for key, kind, present in keys(base)
        if present is not None and key.split(".")[0] not in ("model", "output", "checkpoint")
        if choices(kind)
    ]
    sizes = [
        (key, n)
        for key, _, n in keys(base)
        if key.startswith(("grid.n", "grid.cells", "grid.rings"))
    ]
    steps = 60 if model == "full-wave" else 2
    for _ in range(300 * rounds):
        settings = {key: dice.choice(values) for key, values in options if dice.random() < 0.4}
        settings |= {
            key: (n + 2 * dice.randrange(4) * (np.array(n) > 1)).tolist()
            for key, n in sizes
            if isinstance(n, int | list)
        }
        print(settings)
        if isinstance(serial := state_after(base, settings, steps, threads=1), dict):
            threaded = state_after(base, settings, steps, threads=3)
            assert isinstance(threaded, dict), threaded
            assert [name for name in serial if threaded[name] != serial[name]] == []
            if not (rounds := rounds - 1):
                return
    pytest.fail("nearly every combination was refused")
