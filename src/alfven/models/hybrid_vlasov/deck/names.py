"""The keys that Vlasiator reads: `key=default`, `key[]` for a list, or a bare `key`."""

from collections.abc import Iterable

SIDES = ("x-", "x+", "y-", "y+", "z-", "z+")
"""The deck's names of the faces, in the order of the case's."""
LIST = "[]"


def _each(pattern: str, parts: Iterable[str] = "XYZ") -> str:
    return " ".join(pattern.replace("?", part) for part in parts)


_NOISE = _each("mag?PertAbsAmp=1e-9")
_PLASMA_NOISE = "rho=1e7 densityPertRelAmp=0.1 velocityPertAbsAmp=1e6"
_MAXWELLIAN = f"rho=0 T=0 {_each('V?0=0')}"

_SECTIONS = {
    "": """project ParticlePopulations[] propagate_field=1 propagate_vlasov_acceleration=1
        propagate_vlasov_translation=1 dynamic_timestep=1 hallMinimumRho=1 adaptGPUWID
        GPUallocations""",
    "gridbuilder": f"{_each('?_min ?_max ?_length', 'xyz')} dt t_max timestep_max dt_ceil=-1",
    "fieldsolver": f"""maxWaveVelocity maxSubcycles=1 resistivity=0 diffusiveEterms=1 ohmHallTerm=0
        ohmGradPeTerm=0 electronTemperature=0 electronDensity=0 electronPTindex=0 maxCFL=0.5
        minCFL=0.4 finiteDifferencingAtBoundaries {_each("manualFsGridDecomposition?")}""",
    "vlasovsolver": """maxSlAccelerationRotation=25 maxSlAccelerationSubcycles=1 maxCFL=0.99
        minCFL=0.8 accelerateMaxwellianBoundaries=0 GhostTranslate GhostTranslateExtent""",
    "boundaries": f"boundary[] {_each('periodic_?=yes', 'xyz')}",
    "outflow": "faceNoFields[] precedence=4 reapplyUponRestart",
    "maxwellian": "face[] precedence=3 reapplyUponRestart t_interval=0",
    "copysphere": f"""{_each("center?=0")} radius=1e7 geometry=2 precedence=2 reapplyUponRestart
        zeroPerB=0""",
    "io": f"""diagnostic_write_interval=0 write_initial_state write_full_bgb_data write_as_float
        {_each("system_write_?[]", ("t_interval", "file_name", "path", "fsgrid_variables"))}
        {_each("system_write_distribution_?[]", ("stride", "shell_radius", "shell_stride"))}
        {_each("system_write_distribution_?line_stride[]", "xyz")}
        {_each("?_mpiio_hint_key[]", ("system_write", "restart_write", "restart_read"))}
        {_each("?_mpiio_hint_value[]", ("system_write", "restart_write", "restart_read"))}
        restart_walltime_interval=-1 number_of_restarts recover_tstep_interval number_of_recovers
        vlsv_buffer_size write_restart_stripe_factor write_system_stripe_factor restart_write_path
        recover_write_path system_write_all_data_reducers diagnostic_write_all_data_reducers""",
    "restart": f"filename= write_as_float {_each('overrideReadFsGridDecomposition?')}",
    "variables": "output[] diagnostic[]",
    "variables_deprecated": "output[] diagnostic[]",
    "loadBalance": "algorithm tolerance rebalanceInterval=10 optionKey[] optionValue[]",
    "bailout": "write_restart min_dt=1e-6 max_memory velocity_space_wall_block_margin=1",
    "AMR": f"""max_spatial_level=0 max_allowed_spatial_level should_refine adapt_refinement
        refine_on_restart force_refinement should_filter anisotropy_max_reflevel refine_cadence
        refine_after refine_radius number_of_refine_boxes number_of_boxes box_max_level[]
        transShortPencils filterpasses[]
        {_each("use_? ?_refine_threshold ?_coarsen_threshold", ("alpha1", "alpha2"))}
        {_each("use_? ?_refine_threshold ?_coarsen_threshold", ("vorticity", "anisotropy"))}
        {_each("alpha1_?_weight", ("drho", "du", "dpsq", "dbsq", "db"))}
        {_each("refinement_min_?[] refinement_max_?[]", "xyz")}
        {_each("box_half_width_?[] box_center_?[]", "xyz")}""",
    "PAD": "enable=0 coefficient CFL vbins mubins file fudge",
    "Project_common": "seed=42",
    "MultiPeak": f"{_each('B?=0 dB?=0', 'xyz')} {_NOISE} lambda=1 densityModel=uniform",
    "Flowthrough": """emptyBox=0 densityModel=Maxwellian densityWidth=6e7 rescaleDensity=0
        Bx=0 By=0 Bz=0""",
    "Magnetosphere": f"""{_each("constBgB?=0 dipoleInflowB?=0 zeroOutDerivatives?=1")}
        noDipoleInSW=0 dipoleScalingFactor=1 dipoleType=0 dipoleMirrorLocationX=-1 dipoleTiltPhi=0
        dipoleTiltTheta=0 dipoleXFull=9.5565e7 dipoleXZero=1.9113e8
        {_each("refine_L?radius", "1234")} {_each("refine_L?tailthick", "12")}
        {_each("refine_L?nosexmin", "34")}
        {_each("refine_L3tail?", ("height", "width", "xmin", "xmax"))}""",
    "Alfven": "B0=1e-10 Bx_guiding=1 By_guiding=0 Bz_guiding Wavelength=1e5 A_mag=0.1",
    "Fluctuations": f"BX0=1e-9 BY0=2e-9 BZ0=3e-9 {_NOISE}",
    "Dispersion": f"B0=1e-9 {_NOISE} maxwCutoff angleXY=0.001 angleXZ=0.001",
    "IPShock": f"""BX0u=1e-9 BY0u=2e-9 BZ0u=3e-9 {_each("B?0d")} Width=5e4
        {_each("AMR_L?width", "1234")}""",
}

POPULATION_SECTIONS = {
    "properties": "charge=1 mass_units=PROTON mass=1",
    "vspace": f"{_each('v?_min v?_max v?_length=1', 'xyz')} max_refinement_level",
    "sparse": f"""minValue=1e-15 blockAddWidthV=1 conserve_mass=0 dynamicAlgorithm=0
        {_each("dynamicMinValue?=1 dynamicBulkValue?=0", "12")}""",
    "thermal": "vx vy vz radius",
    "precipitation": "nChannels emin emax lossConeAngle",
    "energydensity": "limit1 limit2 solarwindspeed solarwindenergy",
    "outflow": f"face[] reapplyFaceUponRestart[] quench {_each('vlasovScheme_face_?=Copy', SIDES)}",
    "maxwellian": f"dynamic=0 {_each('file_?', SIDES)}",
    "copysphere": f"{_MAXWELLIAN} fluffiness=0",
    "MultiPeak": f"n=0 rho[] rhoPertAbsAmp[] {_each('T?[] V?[]', 'xyz')}",
    "Flowthrough": f"{_MAXWELLIAN} rhoBase=0",
    "Magnetosphere": f"{_MAXWELLIAN} taperInnerRadius=0 taperOuterRadius=0",
    "Alfven": "rho=1e8 Temperature=0.86456498092 A_vel=0.1",
    "Fluctuations": f"{_PLASMA_NOISE} {_each('Temperature?=2e6')} maxwCutoff",
    "Dispersion": f"{_PLASMA_NOISE} {_each('V?0=0')} Temperature=2e6",
    "IPShock": f"{_each('V?0u=0 V?0d')} {_each('rho?=1e7 Temperature?=2e6', 'ud')} maxwCutoff",
}

_NOT_COVERED = """ionosphere fieldtracing Diffusion Distributions Firehose Harris KHB Larmor
    LossCone Riemann Shock Shocktest Template TestHall test_fp VerificationLarmor"""


def known_keys(populations: Iterable[str]) -> dict[str, str | None]:
    """Each key with its default, which is `LIST` for a list and None where there is none."""
    sections = dict(_SECTIONS)
    for population in populations:
        sections |= {f"{population}_{name}": keys for name, keys in POPULATION_SECTIONS.items()}
    known: dict[str, str | None] = {}
    for section, words in sections.items():
        for word in words.split():
            name, equals, default = word.replace(LIST, f"={LIST}").partition("=")
            known[f"{section}.{name}".removeprefix(".")] = default if equals else None
    return known


def unchecked_sections(populations: Iterable[str]) -> set[str]:
    """The sections of projects and solvers that are not covered. Any key may stand in them."""
    prefixes = ["", *(f"{population}_" for population in populations)]
    return {prefix + name for prefix in prefixes for name in _NOT_COVERED.split()}
