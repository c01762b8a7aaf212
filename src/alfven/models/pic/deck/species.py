"""iPIC3D's lists by species, as uniform species of a case."""

from collections import Counter

from alfven.models.pic.deck.draft import Draft

MOST_SPECIES = 64
DRIFTS = ("u0", "v0", "w0")
THERMAL_SPEEDS = ("uth", "vth", "wth")
LATTICE = ("npcelx", "npcely", "npcelz")


def read_species(draft: Draft, cold: bool) -> None:
    """Add the species. If `cold`, every particle moves at the drift plus the thermal speed."""
    keys = draft.keys
    count = keys.integer("ns")
    if not 1 <= count <= MOST_SPECIES:
        raise keys.error("ns", f"must be from 1 to {MOST_SPECIES}, not {count}")
    lists = {key: keys.array(key, count) for key in ("qom", "rhoINIT", *DRIFTS, *THERMAL_SPEEDS)}
    lattice = {key: [keys.as_integer(key, n) for n in keys.array(key, count)] for key in LATTICE}
    if 0 in lists["qom"]:
        raise keys.error("qom", "cannot be 0: neutral particles are not modelled")

    kinds: Counter[str] = Counter()
    for index, qom in enumerate(lists["qom"]):
        here = f"species[{index}]"
        kind = "ion" if qom > 0 else "electron"
        kinds[kind] += 1
        draft.put(f"{here}.name", kind if kinds[kind] == 1 else f"{kind}{kinds[kind]}", "qom")
        draft.put(f"{here}.charge", 1.0 if qom > 0 else -1.0, "qom")
        draft.put(f"{here}.mass", 1 / abs(qom), "qom")
        draft.put(f"{here}.density", abs(lists["rhoINIT"][index]), "rhoINIT")
        draft.put(f"{here}.density_sampling", "corners", "rhoINIT")
        draft.put(f"{here}.loading", "lattice", "npcelx")
        for axis in range(3):
            drift, speed = lists[DRIFTS[axis]][index], lists[THERMAL_SPEEDS[axis]][index]
            draft.put(f"{here}.drift[{axis}]", drift + speed if cold else drift, DRIFTS[axis])
            if not cold:
                draft.put(f"{here}.thermal_speed[{axis}]", abs(speed), THERMAL_SPEEDS[axis])
            along = LATTICE[axis]
            draft.put(f"{here}.particles_per_cell[{axis}]", lattice[along][index], along)
        draft.sources[f"{here}.particles_per_cell"] = " * ".join(LATTICE)
    key = "TrackParticleID"
    tracked = [keys.as_flag(key, word) for word in keys.words(key)[:count]]
    draft.put("plasma.ids", any(tracked), key)
