"""The IPShock project: an oblique shock at x = 0, in the de Hoffmann-Teller frame.

The density steps smoothly from downstream to upstream. The fluxes of mass and of tangential
momentum then give the flow and the field: B_t / B_t,up = (M^2 - 1) / (M^2 / compression - 1).
"""

import math

from alfven.models.hybrid_vlasov.deck.draft import Draft, Species, along


def shock(draft: Draft) -> None:
    keys = draft.keys
    if not keys.number("IPShock.BX0u"):
        problem = "cannot be 0: a perpendicular shock has no de Hoffmann-Teller frame"
        raise keys.error("IPShock.BX0u", f"{problem}. Start from the perpendicular-shock example")
    for axis, key in zip("xyz", along("IPShock.B?0u"), strict=True):
        draft.constant(f"B{axis}_up", key)
    draft.length("width", "IPShock.Width")
    for suffix, x in (("", "x"), ("_face", "(x - dx / 2)")):  # B is that of a cell's lower x face.
        s = f"ramp{suffix}"
        draft.define(**{s: f"min(max(0.5 + {x} / width, 0), 1)"})
        draft.define(**{f"upstream{suffix}": f"{s}**3 * (10 - 15 * {s} + 6 * {s}**2)"})
    for species in draft.species():
        _plasma(draft, species)

    def total(term: str) -> str:
        return " + ".join(f"{s.name}_mass * {term.format(s.name)}" for s in draft.species())

    draft.define(
        mass_up=total("{0}_rho_up"),
        mass_down=total("{0}_rho_down"),
        mass_flux=total("{0}_rho_up * {0}_vx_up"),
        mach2="mu0 * mass_flux**2 / (mass_up * Bx_up**2)",
        compression="upstream_face + (1 - upstream_face) * mass_down / mass_up",
        gain="abs((mach2 - 1) / (mach2 / compression - 1))",
    )
    for axis, formula in (("x", "Bx_up"), ("y", "By_up * gain"), ("z", "Bz_up * gain")):
        draft.put(f"fields.b{axis}", formula, f"IPShock.B{axis.upper()}0u")
    if keys.number("IPShock.BY0u"):
        draft.note(
            "The tangential flow follows the whole tangential field, as the frame requires. "
            "Vlasiator takes it from BZ0u alone"
        )


def _plasma(draft: Draft, species: Species) -> None:
    keys, section, name = draft.keys, f"{species.theirs}_IPShock", species.name
    for ours, theirs in (("rho", "rho"), ("T", "Temperature")):
        for side in ("up", "down"):
            if keys.number(key := f"{section}.{theirs}{side[0]}") <= 0:
                raise keys.error(key, "must be above 0")
            draft.constant(f"{name}_{ours}_{side}", key)
        blend = f"upstream * {name}_{ours}_up + (1 - upstream) * {name}_{ours}_down"
        draft.define(**{f"{name}_{ours}": blend})
    vx = draft.constant(f"{name}_vx_up", f"{section}.VX0u")
    mach2, thinning = f"{name}_mach2", f"{name}_rho_up / {name}_rho"
    draft.define(
        **{
            mach2: f"mu0 * {draft.mass(species)} * {name}_rho_up * ({vx} / Bx_up)**2",
            f"{name}_vx": f"{vx} * {thinning}",
            f"{name}_vt": f"abs({name}_vx * hypot(By_up, Bz_up) / Bx_up * ({mach2} - 1)"
            f" / ({mach2} * {thinning} - 1))",
        }
    )
    across = [keys.number(key) for key in along(f"{section}.V?0u", "YZ")]
    velocity = [f"{v / math.hypot(*across)!r} * {name}_vt" if v else 0.0 for v in across]
    peak = f"{species.key}.peaks[0]"
    draft.put(f"{peak}.density", f"{name}_rho", f"{section}.rhou")
    draft.put(f"{peak}.velocity", [f"{name}_vx", *velocity], f"{section}.VX0u")
    draft.put(f"{peak}.temperature", f"{name}_T", f"{section}.Temperatureu")
