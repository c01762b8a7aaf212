"""The projects in a uniform field, as formulas.

Of the random numbers, r1 is for the density, r2 to r4 for the velocity and r5 to r7 for B.
"""

from collections.abc import Sequence

from alfven.models.hybrid_vlasov.deck.draft import Draft, Species, along
from alfven.parallel.subdomain import AXES

_MOST_PEAKS = 64
_BUMPS = {
    "Square": "1",
    "Triangle": "1 - 2 * abs(x) / width",
    "Sinewave": "(1 + cos(2 * pi * x / width)) / 2",
}


def multi_peak(draft: Draft) -> None:
    keys = draft.keys
    draft.uniform_background(along("MultiPeak.B?", "xyz"))
    waves = ["", "", ""]
    for index, (axis, wave) in enumerate(zip(AXES, ("cos", "sin", "cos"), strict=True)):
        if keys.number(key := f"MultiPeak.dB{axis}") and keys.number("MultiPeak.lambda"):
            draft.constant("wavelength", "MultiPeak.lambda")
            lower_face = "x" if axis == "x" and draft.resolves("x") else "(x - dx / 2)"
            amplitude = draft.constant(f"dB{axis}", key)
            waves[index] = f"{amplitude} * {wave}(2 * pi * {lower_face} / wavelength)"
    _perturb_field(draft, "MultiPeak", waves)
    patch = keys.choice("MultiPeak.densityModel", ("uniform", "testcase")) == "testcase"
    if patch:
        draft.define(patch="where(3.9e5 <= x <= 6.1e5 and 3.9e5 <= y <= 6.1e5, 1.5, 1)")
    for species in draft.species():
        _peaks(draft, species, patch)


def _peaks(draft: Draft, species: Species, patch: bool) -> None:
    keys, section = draft.keys, f"{species.theirs}_MultiPeak"
    count = keys.integer(f"{section}.n", most=_MOST_PEAKS)

    def column(name: str) -> list[float]:
        values = keys.numbers(key := f"{section}.{name}")
        if len(values) != count:
            problem = f"is given {len(values)} times, and {section}.n is {count}"
            raise keys.error(key, f"{problem}. Give it once for each peak")
        for index, value in enumerate(values):
            if name.startswith("T") and value <= 0:
                raise keys.error(key, "must be above 0. Give a temperature in K", index)
        return values

    noises = column("rhoPertAbsAmp") if f"{section}.rhoPertAbsAmp" in keys else [0.0] * count
    for index, (mean, noise) in enumerate(zip(column("rho"), noises, strict=True)):
        peak = f"{species.key}.peaks[{index}]"
        density: float | str = f"{mean!r} + {noise!r} * r1" if noise else mean
        draft.put(f"{peak}.density", f"({density}) * patch" if patch else density, f"{section}.rho")
        draft.sources[f"{peak}.density"] = keys.place(f"{section}.rho", index)
        for ours, theirs in (("velocity", "V"), ("temperature", "T")):
            values = [column(theirs + axis)[index] for axis in AXES]
            draft.put(f"{peak}.{ours}", values, f"{section}.{theirs}x")
        if noise:
            _seed(draft)


def flowthrough(draft: Draft) -> None:
    keys = draft.keys
    draft.uniform_background(along("Flowthrough.B?", "xyz"))
    if keys.flag("Flowthrough.emptyBox"):
        return
    model = keys.choice("Flowthrough.densityModel", ("Maxwellian", "SheetMaxwellian", *_BUMPS))
    if model != "Maxwellian":
        draft.length("width", "Flowthrough.densityWidth")
    for species in draft.species():
        section, peak = f"{species.theirs}_Flowthrough", f"{species.key}.peaks[0]"
        density = draft.constant(f"{species.name}_rho", f"{section}.rho")
        if model == "SheetMaxwellian":
            density = f"where(hypot(x, y, z) <= width / 2, 4 * {density}, 0)"
        elif model in _BUMPS:
            draft.define(bump=f"where(abs(x) < width / 2, {_BUMPS[model]}, 0)")
            base = draft.constant(f"{species.name}_rho_base", f"{section}.rhoBase")
            density = f"4 * ({base} + ({density} - {base}) * bump)"
        draft.put(f"{peak}.density", density, f"{section}.rho")
        draft.copy_list(f"{peak}.velocity", along(f"{section}.V?0"))
        draft.temperature(f"{peak}.temperature", f"{section}.T")
        draft.switch(f"{species.key}.rescale_density", "Flowthrough.rescaleDensity")


def alfven(draft: Draft) -> None:
    keys = draft.keys
    along_x, along_y = (keys.number(f"Alfven.B{axis}_guiding") for axis in "xy")
    if not (along_x or along_y):
        raise keys.error(
            "Alfven.Bx_guiding", "and By_guiding are both 0. Give the wave a direction"
        )
    draft.constant("B0", "Alfven.B0")
    draft.constant("A_mag", "Alfven.A_mag")
    draft.length("wavelength", "Alfven.Wavelength")
    draft.define(
        alpha=f"atan({along_y!r} / {along_x!r})" if along_x else f"sign({along_y!r}) * pi / 2",
        kx="2 * pi * cos(alpha) / wavelength",
        ky="2 * pi * sin(alpha) / wavelength",
        phase="kx * x + ky * y",
    )
    # Vlasiator gives each face the field of its cell's centre.
    at_x, at_y = (f"phase + k{a} * d{a} / 2" if draft.resolves(a) else "phase" for a in "xy")
    draft.put("fields.bx", f"B0 * (cos(alpha) - A_mag * sin(alpha) * sin({at_x}))", "Alfven.B0")
    draft.put("fields.by", f"B0 * (sin(alpha) + A_mag * cos(alpha) * sin({at_y}))", "Alfven.B0")
    draft.put("fields.bz", "B0 * A_mag * cos(phase)", "Alfven.B0")
    for species in draft.species():
        section, peak = f"{species.theirs}_Alfven", f"{species.key}.peaks[0]"
        density = draft.constant(f"{species.name}_rho", f"{section}.rho")
        share = draft.constant(f"{species.name}_A_vel", f"{section}.A_vel")
        speed = f"{share} * B0 / sqrt(mu0 * {density} * {draft.mass(species)})"
        draft.put(f"constants.{(u := f'{species.name}_speed')}", speed, f"{section}.A_vel")
        velocity = [
            f"{u} * sin(alpha) * sin(phase)",
            f"-{u} * cos(alpha) * sin(phase)",
            f"-{u} * cos(phase)",
        ]
        draft.put(f"{peak}.density", density, f"{section}.rho")
        draft.put(f"{peak}.velocity", velocity, f"{section}.A_vel")
        draft.temperature(f"{peak}.temperature", f"{section}.Temperature")


def fluctuations(draft: Draft) -> None:
    draft.uniform_background(along("Fluctuations.B?0"))
    _perturb_field(draft, "Fluctuations")
    for species in draft.species():
        section = f"{species.theirs}_Fluctuations"
        _noisy_plasma(draft, species, section, [0.0, 0.0, 0.0])
        for index, key in enumerate(along(f"{section}.Temperature?")):
            draft.temperature(f"{species.key}.peaks[0].temperature[{index}]", key)


def dispersion(draft: Draft) -> None:
    for name in ("B0", "angleXY", "angleXZ"):
        draft.constant(name, f"Dispersion.{name}")
    draft.put("background.bx", "B0 * cos(angleXY) * cos(angleXZ)", "Dispersion.B0")
    draft.put("background.by", "B0 * sin(angleXY) * cos(angleXZ)", "Dispersion.B0")
    draft.put("background.bz", "B0 * sin(angleXZ)", "Dispersion.B0")
    _perturb_field(draft, "Dispersion")
    for species in draft.species():
        section = f"{species.theirs}_Dispersion"
        drift = [draft.keys.number(key) for key in along(f"{section}.V?0")]
        _noisy_plasma(draft, species, section, drift)
        draft.temperature(f"{species.key}.peaks[0].temperature", f"{section}.Temperature")


def _noisy_plasma(draft: Draft, species: Species, section: str, drift: Sequence[float]) -> None:
    peak, kicks = f"{species.key}.peaks[0]", f"{section}.velocityPertAbsAmp"
    mean = draft.constant(f"{species.name}_rho", f"{section}.rho")
    share = draft.constant(f"{species.name}_density_noise", f"{section}.densityPertRelAmp")
    kick = draft.constant(f"{species.name}_velocity_noise", kicks)
    draft.put(f"{peak}.density", f"{mean} * (1 + {share} * r1)", f"{section}.rho")
    velocity = [f"{u!r} + " * bool(u) + f"{kick} * r{n}" for n, u in enumerate(drift, 2)]
    draft.put(f"{peak}.velocity", velocity, kicks)
    _seed(draft)


def _perturb_field(draft: Draft, project: str, waves: Sequence[str] = ("", "", "")) -> None:
    """Adds the project's noise to `waves`."""
    keys, unasked, divergent = draft.keys, [], []
    for number, (axis, wave) in enumerate(zip(AXES, waves, strict=True), 5):
        terms = [wave] if wave else []
        if keys.number(key := f"{project}.mag{axis.upper()}PertAbsAmp"):
            terms.append(f"{draft.constant(f'noise_b{axis}', key)} * r{number}")
            unasked += [key] * (key not in keys)
            divergent += [key] * draft.resolves(axis)
            _seed(draft)
        if terms:
            draft.put(f"fields.b{axis}", " + ".join(terms), "project")
    if unasked:
        draft.note(f"B has 1 nT of noise, as by default in Vlasiator. See {', '.join(unasked)}")
    if divergent:
        draft.note(f"The noise of {', '.join(divergent)} gives B a divergence, which stays")


def _seed(draft: Draft) -> None:
    draft.count("seed", "Project_common.seed")
