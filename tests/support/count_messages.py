"""Run under mpiexec with a case and lists of overrides. Prints, for each, the messages of a step
that the runtime counts and those that the estimate predicts from the run's own counts."""

import json
import sys

import alfven
from alfven.bench.probe import time_steps
from alfven.driver.cost import estimate
from alfven.parallel.launcher import world
from alfven.parallel.messages import totals

STEPS = 3


def main():
    comm, found = world(), []
    for source, overrides in json.loads(sys.argv[1]):
        case = alfven.load(source, overrides)
        cost = estimate(case, comm.size)
        timing = time_steps(case, comm, 1, STEPS if cost.alike_steps else 10 * STEPS, 1)
        messages = list(cost.messages({**timing["counts"], "units": timing["units"]}))
        found.append(
            {
                "counted": {k: [v["number"], v["bytes"]] for k, v in timing["messages"].items()},
                "predicted": totals(messages),
                "typical": [some.name for some in messages if some.typical],
            }
        )
    if comm.rank == 0:
        print(json.dumps(found))


main()
