"""What a deck asks for, in its own references of length, field, mass, density and temperature."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from alfven.errors import InputError
from alfven.models.gyrokinetic.deck.codes.keys import Groups, Keys
from alfven.models.gyrokinetic.keys.geometry import WITH_A_WELL

BPAR = "the parallel magnetic perturbation"
SHAPING = "shaping beyond elongation and triangularity"
GLOBAL = "a global run"
SCALED_TERM = "a term that is scaled or left out"


class Convention(NamedTuple):
    speed_squared: int
    """The reference speed squared, over T / m."""
    ion_direction: int
    """The sign of a frequency in the ion diamagnetic direction."""
    flux_per_area: bool
    """Whether a flux along grad r is divided by the mean of |grad r|."""


@dataclass
class Species:
    charge: float
    mass: float
    density: float
    temperature: float
    density_gradient: float
    temperature_gradient: float
    places: dict[str, str]
    """Where the deck gives each of these."""
    collision_frequency: float = 0.0
    """sqrt(2) pi n e^4 ln L / (m^0.5 T^1.5), of the species on itself."""

    @property
    def pressure_gradient(self) -> float:
        return self.density * self.temperature * (self.density_gradient + self.temperature_gradient)

    @property
    def collisionality(self) -> float:
        """What the collision frequency is proportional to."""
        return float(self.density * self.charge**4 / (self.mass**0.5 * self.temperature**1.5))


def read_species(keys: Keys, names: str, defaults: tuple[float | None, ...]) -> Species:
    """`names` are the deck's six keys, in the order of the fields of `Species`."""
    ours = "charge", "mass", "density", "temperature", "density_gradient", "temperature_gradient"
    theirs = dict(zip(ours, names.split(), strict=True))
    values = dict(zip(ours, map(keys.number, theirs.values(), defaults), strict=True))
    for name in ("mass", "temperature"):
        keys.as_positive(theirs[name], values[name])
    keys.as_positive(theirs["charge"], abs(values["charge"]))
    keys.as_positive(theirs["density"], values["density"] or 1)
    return Species(**values, places={name: keys.place(key) for name, key in theirs.items()})


@dataclass
class Surface:
    geometry: dict[str, Any]
    """The case's table, without the pressure gradient."""
    major_radius: float | None
    """None if the equilibrium file gives it."""
    place: str
    minor_radius: float | None = 1.0
    field: float | None = 1.0
    """The toroidal field at the major radius. None if the reference is B_unit."""
    ky_by_flux: bool = False
    """Whether ky is n B_ref / (d psi / dr). Otherwise it is n q / r."""


def miller_surface(
    keys: Keys, radius: str, r: float, major: float, q: float, shear: float, **shape: float
) -> Surface:
    """`shape` has the case's keys, but slopes by the deck's r. `radius` is the key that gives r."""
    if not 1e-6 <= r / major < 1:
        raise keys.error(radius, f"gives r / R = {r / major:g}, which must be from 1e-6 to below 1")
    for name in ("elongation_slope", "triangularity_slope"):
        shape[name] *= major
    geometry = {"kind": "miller", "q": abs(q), "shear": shear, "epsilon": r / major}
    return Surface(geometry | {"miller": shape}, major, keys.place(radius))


class Box(NamedTuple):
    ky_min: float
    nky: int
    """Above zero."""
    nkx: int
    twist: int | None = None
    length: float = 0.0
    """Along r, to be fitted to a whole twist if that is not given."""
    turns: float = 1.0
    """The length of a stellarator's tube, in poloidal turns."""
    field_periods: float | None = None
    """That length in field periods, in place of `turns`; 0 or less for one toroidal turn."""

    @property
    def ky(self) -> list[float]:
        return [self.ky_min * n for n in range(1, self.nky + 1)]


class Rotation(NamedTuple):
    """Toroidal, and positive along the plasma current."""

    frequency: float
    gradient: float
    """-d Omega / dr."""
    centrifugal: bool = False
    direction: int = 1
    """The sign of the deck's own toroidal angle, for its momentum flux."""
    adiabatic: Species | None = None
    """The adiabatic electrons, if the deck gives their gradients."""


@dataclass
class Problem:
    groups: Groups
    convention: Convention
    surface: Surface
    species: list[Species]
    ky: list[float] = field(default_factory=list)
    """Of a linear run."""
    angles: list[float] = field(default_factory=list)
    kx: float = 0.0
    """The radial wavenumber along r of a single ky, in place of its angle."""
    box: Box | None = None
    """Of a nonlinear run."""
    end_time: float | None = None
    beta: float = 0.0
    """2 mu0 n T / B^2 of the references, in Ampere's law; 0 in an electrostatic run."""
    b_parallel: bool = False
    beta_gradient: float = 0.0
    """-d/dr of 2 mu0 p / B_ref^2, in the equilibrium."""
    grad_b_drift: Literal["true", "curvature"] = "true"
    debye_length_squared: float = 0.0
    shearing_rate: float = 0.0
    """-(r / q) d Omega / dr of the E x B flow."""
    rotation: Rotation | None = None
    adiabatic_response: float = 1.0
    """n / T of the species that is not kinetic, if there is one."""
    operator: str | None = None
    effective_charge: float | None = None
    """For the electrons' collisions, if it does not follow from the ions."""
    places: dict[str, str] = field(default_factory=dict)
    """Where the deck gives a key of the case."""
    choices: dict[str, str] = field(default_factory=dict)
    """Keys of the case that the user must set, each with the reason."""
    notes: list[str] = field(default_factory=list)

    @property
    def has_adiabatic_species(self) -> bool:
        return len({one.charge > 0 for one in self.species if one.density}) < 2

    @property
    def species_gradient(self) -> float:
        return sum(one.pressure_gradient for one in self.species)

    def offer(self, key: str, value: str, place: str, physics: str, instead: str) -> None:
        """Refuse `physics`, unless the user sets a key of the case that stands in for it."""
        self.choices[key] = (
            f"{place} asks for {physics}, which alfven lacks. --set {key}={value} takes {instead}"
        )

    def set_fields(self, beta: float, place: str, apar: bool, bpar: str | None) -> None:
        """`bpar` is the place that turns the parallel magnetic perturbation on, if one does."""
        self.beta, self.places["plasma.beta"] = beta * apar, place
        if beta and bpar and not apar:
            cure = "Turn it off, or turn the parallel vector potential on"
            raise InputError(f"asks for {BPAR} alone, which alfven lacks. {cure}", bpar)
        self.b_parallel = bool(bpar)
        if beta and bpar and self.surface.geometry["kind"] not in WITH_A_WELL:
            self.notes.append(
                f"{bpar}: with {BPAR}, alfven adds the well that the pressure digs in B to the "
                "grad-B drift of this geometry, as force balance asks. The deck's code may not"
            )

    def set_rotation(self, rotation: Rotation, frequency: str, gradient: str) -> None:
        """The last two are the places that give these parts of it."""
        if rotation.frequency or rotation.gradient:
            self.rotation = rotation
            self.places |= dict.fromkeys(
                ("plasma.rotation_frequency", "plasma.centrifugal"), frequency
            )
            self.places["plasma.rotation_gradient"] = gradient

    def gradient_of(self, shearing_rate: float) -> float:
        """The rotation's -d Omega / dr that has this E x B shearing rate."""
        geometry, major = self.surface.geometry, self.surface.major_radius
        if not shearing_rate:
            return 0.0
        if not (major and geometry["epsilon"] > 0):
            raise InputError("must give r / R above 0 for a toroidal rotation", self.surface.place)
        return float(shearing_rate * geometry["q"] / (geometry["epsilon"] * major))

    def set_other_collisions(self, place: str, model: str) -> None:
        """For an operator that is none of the model's."""
        if any(one.collision_frequency for one in self.species):
            instead = "Sugama's, at the same frequencies"
            self.offer("collisions.operator", "sugama", place, f"{model} collisions", instead)

    def check_zonal_response(self, keys: Keys, key: str, averaged: bool) -> None:
        """Adiabatic electrons do not respond to the flux-surface average, and adiabatic ions do."""
        electrons = any(one.charge > 0 and one.density for one in self.species)
        if self.box and self.has_adiabatic_species and averaged != electrons:
            who = "electrons that respond" if electrons else "ions that do not respond"
            cure = "Use the other response; for electron scales, make the kinetic charge -1"
            raise keys.lacks(key, f"adiabatic {who} to the zonal potential", cure)
