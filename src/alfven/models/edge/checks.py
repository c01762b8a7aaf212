"""What a case should be warned of before it runs."""

from collections.abc import Iterator

from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.geometry import domain_of

FEWEST_WIDTHS = 3
"""The heat-flux widths that the scrape-off layer should span."""
TUNGSTEN = (
    "tungsten's rates and cooling follow published values only above 100 eV, and are extrapolated "
    "below. Where its radiation in the divertor matters, give its ADF11 files"
)


def geometry_warnings(case: EdgeCase) -> Iterator[str]:
    if not case.single_null:
        return
    domain = domain_of(case.single_null)
    yield from domain.separatrix.notes
    width, needed = domain.width, domain.separatrix.heat_flux_width
    if width < FEWEST_WIDTHS * needed and domain.separatrix.tracer.wall is not None:
        yield (
            f"the mesh has {1e3 * width:.2g} mm of scrape-off layer at the midplane, for a heat "
            f"flux about {1e3 * needed:.2g} mm wide, so the targets' load may be too peaked. Raise "
            "single_null.wall, as far as other X-points allow"
        )


def warnings(case: EdgeCase, ranks: int) -> Iterator[str]:
    yield from geometry_warnings(case)
    for one in case.species:
        if one.element == "W" and not (one.adf11.scd and one.adf11.acd and one.adf11.plt):
            yield TUNGSTEN
    for one in case.species[case.hydrogens :]:
        if one.adf11.plt and not one.adf11.prb:
            missing = "so its recombination radiates only the binding energy, and no continuum"
            yield f"{one.element} has plt but no prb, {missing}"
    if ranks > 1 and not (case.impure or case.neutrals.model == "kinetic"):
        yield "ranks share only impurities and kinetic atoms, and this case has neither"
