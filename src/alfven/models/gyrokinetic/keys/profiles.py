"""The keys of a plasma that comes from a transport code's file."""

from pydantic import Field

from alfven.case.schema import FileName, Real, Section


class Profiles(Section):
    file: FileName = Field(
        description="A p-file, an input.gacode, the netCDF file of TRANSP, or IMAS's "
        "core_profiles in HDF5 or netCDF. It gives the species on the surface of `geometry.file`, "
        "and `plasma.beta`"
    )
    time: Real | None = Field(
        None, description="Time of the profiles, in s, if the file has several; the nearest counts"
    )
    leave_out: list[str] = Field(
        [],
        description="Names of the file's species that are not simulated. Electrons are then "
        "adiabatic, and other ions give their charge to the main ones",
    )
    rotation: bool = Field(
        True,
        description="Take the toroidal rotation from the file. With false the plasma is at rest, "
        "unless `[plasma]` gives a rotation",
    )
    neutrality_tolerance: float = Field(
        0.1,
        ge=0,
        le=1,
        description="Largest share of the electrons' charge, or of the gradients, that the file's "
        "ions may lack or exceed. The main ions make it up",
    )
