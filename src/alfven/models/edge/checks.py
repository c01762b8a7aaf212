"""What a case should be warned of before it runs."""

from collections.abc import Iterator

from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.results.geometry import geometry_warnings

PLACEHOLDER = (
    "tungsten's ionisation and recombination are a placeholder, whose mean charge is 60% too high. "
    "For real work give its ADF11 files scd and acd"
)


def warnings(case: EdgeCase, ranks: int) -> Iterator[str]:
    yield from geometry_warnings(case)
    for one in case.species:
        if one.element == "W" and not (one.adf11.scd and one.adf11.acd):
            yield PLACEHOLDER
    for one in case.species[case.hydrogens :]:
        if one.adf11.plt and not one.adf11.prb:
            missing = "so it emits no recombination radiation or continuum"
            yield f"{one.element} has plt but no prb, {missing}"
    if ranks > 1 and not (case.impure or case.neutrals.model == "kinetic"):
        yield "ranks share only impurities and kinetic atoms, and this case has neither"
