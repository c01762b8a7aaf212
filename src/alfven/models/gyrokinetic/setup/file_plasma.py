"""The species on a flux surface, from a transport code's file and what the case sets itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from alfven.case.profile import Profile
from alfven.errors import InputError, suggestion
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.plasma import Species
from alfven.models.gyrokinetic.setup.geometry.plasma_surface import PlasmaSurface
from alfven.tokamak import RadialProfile
from alfven.tokamak.transport import read_plasma
from alfven.tokamak.transport.plasma import Curve, Population

TRACE = 0.01
"""An ion is a trace if it adds less to Z_eff, and has less of the electrons' pressure."""
NEGLIGIBLE = 1e-3
"""A lack of neutrality that is no news, since rounding and interpolation give as much."""
SAME_SURFACE = 0.03
"""How far the file's psi_n may be from the equilibrium's, at the same toroidal flux."""
PLAUSIBLE = {"density": (1e15, 1e23, "m^-3"), "temperature": (1e-3, 200.0, "keV")}
"""The ranges of the electrons and the main ions."""


@dataclass(frozen=True)
class OnSurface:
    """The keys of a species, but with its density in m^-3 and its temperature in keV."""

    charge: float
    mass: float
    density: float
    temperature: float
    density_gradient: float
    temperature_gradient: float

    @property
    def charge_density(self) -> float:
        return self.charge * self.density


class FilePlasma:
    def __init__(self, case: GyrokineticCase, surface: PlasmaSurface) -> None:
        assert case.profiles is not None
        self.keys, self.surface = case.profiles, surface
        self._own = {one.name: one for one in case.species}
        with self.blamed():
            self.file = read_plasma(self.keys.file, self.keys.time, surface.major_radius)
            named = self.file.named
            found = {name: self._on_surface(one) for name, one in named.items()}
        self._stored = {name: one for name, one in found.items() if one}
        self._fast = [name for name in self._stored if named[name].fast]
        for name in self.keys.leave_out:
            if name not in named:
                problem = f'the file has no "{name}". {suggestion(name, named)}'
                raise InputError(problem, "profiles.leave_out")
            if name in self._own:
                raise InputError(f'"{name}" is a [[species]] too. Drop one', "profiles.leave_out")
        thermal = self._stored.keys() - {"electron", *self._fast, *self.keys.leave_out}
        if "electron" not in self._stored or not thermal:
            problem = "needs electrons and a thermal ion on this surface"
            raise InputError(f"{self.keys.file}: {problem}, and has too few", "profiles")
        self.main = max(sorted(thermal), key=lambda name: self._stored[name].charge_density)
        self._refuse_unit_slips()
        self._local = dict(self._stored)
        for index, one in enumerate(case.species):
            self._take_own_profiles(one, f"species[{index}]")
        self.density = self._local["electron"].density
        self.temperature = self._local[self.main].temperature
        """With `density`, the references."""

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            key = f"profiles.{error.key or 'file'}"
            raise InputError(f"{self.keys.file}: {error.problem}", key) from None

    def _on_surface(self, one: Population) -> OnSurface | None:
        place, per_x = (self.surface.equilibrium, self.surface.psi_n), self.surface.psi_n_by_x
        if one.fast and not one.temperature.covers(*place):
            return None
        density, temperature = one.density.at(*place), one.temperature.at(*place)
        if density.value <= 0 or (one.fast and temperature.value <= 0):
            return None
        charge = one.charge.at(*place).value if isinstance(one.charge, Curve) else one.charge
        if min(temperature.value, one.mass) <= 0 or (
            charge <= 0 and one is not self.file.electrons
        ):
            raise InputError(f"{one.density.name} needs a charge, mass and temperature above 0")
        gradients = (-per_x * local.slope / local.value for local in (density, temperature))
        return OnSurface(
            float(charge), float(one.mass), density.value, temperature.value, *gradients
        )

    def _refuse_unit_slips(self) -> None:
        for name in ("electron", self.main):
            for quantity, (least, most, unit) in PLAUSIBLE.items():
                if not least < (value := getattr(self._stored[name], quantity)) < most:
                    problem = f"the {name} {quantity} is {value:.3g} {unit}, which no tokamak has"
                    raise InputError(
                        f"{self.keys.file}: {problem}. Check its unit", "profiles.file"
                    )

    def _take_own_profiles(self, species: Species, key: str) -> None:
        """Add a species that the file lacks, and let a species' own profiles replace the file's."""
        if species.name not in self._local:
            if "density" not in species.model_fields_set and species.density_profile is None:
                raise InputError(
                    f'"{species.name}" is none of the file\'s on this surface, which are '
                    f"{', '.join(self._stored)}. Use one of them, or give this one a density",
                    f"{key}.name",
                )
            hot = self._stored[self.main].temperature
            self._local[species.name] = OnSurface(species.charge, species.mass, 0.0, hot, 0.0, 0.0)
        for name in ("density", "temperature"):
            if (given := getattr(species, f"{name}_profile")) is not None:
                local = profile_on_surface(given, self.surface, name, key)
                self._local[species.name] = replace(self._local[species.name], **local)

    def _is_trace(self, name: str) -> bool:
        one, electrons = self._local[name], self._local["electron"]
        share = one.density / electrons.density
        return share * max(one.charge**2, one.temperature / electrons.temperature) < TRACE

    @property
    def names(self) -> list[str]:
        """The simulated species: the case's own, the main ions, other ions and the electrons."""
        others = [n for n in self._stored if n not in self.keys.leave_out and not self._is_trace(n)]
        return list(dict.fromkeys([*self._own, self.main, *others]))

    def _as_set(self, name: str) -> OnSurface:
        """In units of the references, with the keys that the case sets."""
        one, own = self._local[name], self._own.get(name)
        one = replace(
            one, density=one.density / self.density, temperature=one.temperature / self.temperature
        )
        given = own.model_fields_set & vars(one).keys() if own else ()
        return replace(one, **{key: getattr(own, key) for key in given})

    def _sets(self, name: str, key: str) -> bool:
        return name in self._own and key in self._own[name].model_fields_set

    def species(self) -> dict[str, OnSurface]:
        """The simulated species and the electrons, made neutral by the main ions.

        If the case sets the main ions' density gradient, the electrons' follows it instead.
        """
        species = {name: self._as_set(name) for name in (*self.names, "electron")}
        if not self._sets(self.main, "density"):
            main = species[self.main]
            charge = sum(one.charge_density for name, one in species.items() if name != self.main)
            if (density := -charge / main.charge) <= 0:
                problem = f"the other ions leave no room for the {self.main}. Lower their densities"
                raise InputError(problem, "species")
            species[self.main] = replace(main, density=density)
        free = [
            name for name in (self.main, "electron") if not self._sets(name, "density_gradient")
        ]
        for name in free[:1]:
            follower = species.pop(name)
            slope = -sum(one.charge_density * one.density_gradient for one in species.values())
            gradient = slope / follower.charge_density if follower.density else 0.0
            species[name] = replace(follower, density_gradient=gradient)
        return species

    def refuse_charge(self) -> None:
        """Judge the file's own species, whatever the case leaves out or changes."""
        electrons, everyone = self._stored["electron"], self._stored.values()
        lack = -sum(one.charge_density for one in everyone) / electrons.density
        slope = -sum(one.charge_density * one.density_gradient for one in everyone)
        drive = (
            1 + abs(electrons.density_gradient) + abs(self._stored[self.main].temperature_gradient)
        )
        slope /= electrons.density
        if (worst := max(abs(lack), abs(slope) / drive)) > max(
            self.keys.neutrality_tolerance, NEGLIGIBLE
        ):
            raise InputError(
                f"{self.keys.file} is not neutral on this surface: its ions have {1 - lack:.1%} of "
                f"the electrons' charge, with an R/L_n of {electrons.density_gradient - slope:.3g} "
                f"for their {electrons.density_gradient:.3g}. Does it lack the beam's ions? Add "
                f"them to it, or let the {self.main} make it up with "
                f"--set profiles.neutrality_tolerance={min(worst + 0.01, 1):.2f}",
                "profiles.file",
            )

    def remarks(self) -> Iterator[str]:
        """What the user should know of the way from the file to the species."""
        file, names = self.keys.file, self.names
        for name in (name for name in (self.main, "electron") if name in names):
            before, after = self._as_set(name), self.species()[name]
            steeper = after.density_gradient - before.density_gradient
            if max(abs(after.density - before.density), abs(steeper) / 10) > NEGLIGIBLE:
                yield (
                    f"to make the plasma neutral, the {name} has density {after.density:.4g} and "
                    f"density_gradient {after.density_gradient:.4g}, in place of "
                    f"{before.density:.4g} and {before.density_gradient:.4g}"
                )
        if traces := [n for n in self._stored if n not in (*names, *self.keys.leave_out)]:
            yield (
                f"{file}: {' and '.join(traces)} left out, as adding under {TRACE:g} to Z_eff and "
                f"{TRACE:.0%} to the electrons' pressure. A [[species]] of that name keeps it"
            )
        for name in (name for name in self._fast if name in names):
            yield (
                f"{file}: {name} is taken as a Maxwellian of the same energy, at "
                f"{self._local[name].temperature:.3g} keV. profiles.leave_out does without it"
            )
        if (time := self.file.time) and abs(time - (self.keys.time or time)) > 0.01 * abs(time):
            yield f"{file}: the nearest time is {time:g} s"
        place, theirs = (self.surface.equilibrium, self.surface.psi_n), self.file.psi_n
        if theirs and theirs.covers(*place):
            psi_n = theirs.at(*place).value
            if abs(psi_n - self.surface.psi_n) > SAME_SURFACE:
                yield (
                    f"{file} has psi_n = {psi_n:.3g} at this rho_tor, and geometry.file has "
                    f"{self.surface.psi_n:.3g}. Are they of the same discharge and time?"
                )


def profile_on_surface(
    given: Profile, surface: PlasmaSurface, name: str, key: str
) -> dict[str, float]:
    """The density or the temperature of a species' own profile, and its gradient."""
    profile = RadialProfile(given, surface.equilibrium, f"{key}.{name}_profile")
    gradient = -profile.logarithmic_slope(surface.psi_n) * surface.psi_n_by_x
    return {f"{name}_gradient": gradient, name: float(profile(surface.psi_n))}
