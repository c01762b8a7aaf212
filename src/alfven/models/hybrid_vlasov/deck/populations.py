"""Each population's particles, velocity grid and sparse store."""

from alfven.models.hybrid_vlasov.deck.draft import Draft, Species
from alfven.parallel.subdomain import AXES

_MASS_UNITS = {"PROTON": 1.0, "ELECTRON": 9.10938188e-31 / 1.67262158e-27}
_NEARLY_DENSE = 1e-12


def read_populations(draft: Draft) -> None:
    keys = draft.keys
    if not keys.populations:
        raise keys.error("ParticlePopulations", "is missing. Add it above all sections")
    ratios = set()
    for species in draft.species():
        draft.put(f"{species.key}.name", species.name, "ParticlePopulations")
        if species.name != species.theirs:
            draft.note(f"The population {species.theirs} is called {species.name} in the output")
        section = f"{species.theirs}_properties"
        unit = _MASS_UNITS[keys.choice(f"{section}.mass_units", _MASS_UNITS)]
        if (mass := unit * keys.number(f"{section}.mass")) <= 0:
            raise keys.error(f"{section}.mass", "must be above 0")
        draft.put(f"{species.key}.mass", mass, f"{section}.mass")
        ratios.add(draft.copy(f"{species.key}.charge", f"{section}.charge") / mass)
        _velocity_grid(draft, species)
        _sparse(draft, species)
    if len(ratios) > 1:
        draft.note(
            "The populations differ in q/m, and Ohm's law weights their velocities by charge. "
            'Vlasiator weights them by mass, as --set ohm.velocity="mass" does'
        )


def _velocity_grid(draft: Draft, species: Species) -> None:
    ours = f"{species.key}.velocity"
    for index, axis in enumerate(AXES):
        theirs = f"{species.theirs}_vspace.v{axis}"
        draft.count(f"{ours}.blocks[{index}]", f"{theirs}_length")
        draft.copy_list(f"{ours}.v{axis}", (f"{theirs}_min", f"{theirs}_max"))
    draft.count(f"{ours}.wall_margin", "bailout.velocity_space_wall_block_margin")


def _sparse(draft: Draft, species: Species) -> None:
    ours, theirs = f"{species.key}.sparse", f"{species.theirs}_sparse"
    if draft.keys.number(key := f"{theirs}.minValue") <= 0:
        draft.put(f"{ours}.relative_threshold", _NEARLY_DENSE, key)
        draft.note(
            f"{key} asks for every block. Those below {_NEARLY_DENSE:g} of the peak are left out"
        )
        if "bailout.velocity_space_wall_block_margin" not in draft.keys:
            draft.put(f"{species.key}.velocity.wall_margin", 0, key)
    elif key in draft.keys:
        draft.copy(f"{ours}.threshold", key)
    draft.count(f"{ours}.halo", f"{theirs}.blockAddWidthV")
    draft.switch(f"{ours}.conserve_mass", f"{theirs}.conserve_mass")
    if algorithm := draft.keys.integer(key := f"{theirs}.dynamicAlgorithm", most=2):
        draft.put(f"{ours}.dynamic.by", "density" if algorithm == 1 else "blocks", key)
        for name, kind in (("values", "Bulk"), ("thresholds", "Min")):
            ends = (f"{theirs}.dynamic{kind}Value{end}" for end in (1, 2))
            draft.copy_list(f"{ours}.dynamic.{name}", ends)
