"""The speed of the waves that leave through an open face."""

from collections.abc import Iterator

import numpy as np

from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup.flow import Flow
from alfven.models.pic.setup.sampling import Places, sample_rows


def wave_speeds(case: PicCase) -> Iterator[tuple[str, float]]:
    """The default speed of each table of open faces; one for both faces gets their mean."""
    speeds: dict[str, list[float]] = {}
    for number, face in enumerate(case.faces[: 2 * case.grid.dimensions]):
        if face.fields == "open":
            speeds.setdefault(face.key, []).append(_speed(case, *divmod(number, 2)))
    for key, both in speeds.items():
        yield f"boundaries.{key}.wave_speed", float(f"{np.mean(both):.3g}")


def _speed(case: PicCase, axis: int, side: int) -> float:
    """The speed of light, unless omega_p dt is too long for light and B carries slower waves."""
    rows = sample_rows(case)
    rows[axis] = rows[axis][[-side]]
    places = Places.on_mesh(case, rows)
    flow, tension = Flow(places, with_injected=True), np.sum(places.magnetic() ** 2, axis=0).mean()
    if tension == 0 or flow.plasma_frequency * case.time.step < 1:
        return 1.0
    alfven = np.sqrt(tension / (tension + flow.mass_density.mean()))
    outflow = (2 * side - 1) * flow.velocity[axis].mean()
    return float(np.clip(alfven + max(outflow, 0), 1e-6, 1))
