"""What a case should be warned of before it runs."""

from collections.abc import Iterator

from alfven.models.edge.keys.case import EdgeCase

TUNGSTEN = (
    "tungsten's rates and cooling follow published values only above 100 eV, and are extrapolated "
    "below. Where its radiation in the divertor matters, give its ADF11 files"
)


def warnings(case: EdgeCase, ranks: int) -> Iterator[str]:
    for one in case.species:
        if one.element == "W" and not (one.adf11.scd and one.adf11.acd and one.adf11.plt):
            yield TUNGSTEN
    for one in case.species[case.hydrogens :]:
        if one.adf11.plt and not one.adf11.prb:
            missing = "so its recombination radiates only the binding energy, and no continuum"
            yield f"{one.element} has plt but no prb, {missing}"
    if ranks > 1 and not (case.impure or case.neutrals.model == "kinetic"):
        yield "ranks share only impurities and kinetic atoms, and this case has neither"
