"""The memory that the transfer of free energy needs beside the run's own."""

import math
from collections.abc import Mapping

from alfven.models.gyrokinetic.setup.decomposition import busiest_share
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.scales import TransferLayout


def transfer_bytes(grids: Grids, layout: Mapping[str, int]) -> int:
    """Over all ranks. The first also holds the integrals, two samples and a mean."""
    if not (keys := grids.case.output.transfer):
        return 0
    share, modes = busiest_share(grids, layout), len(grids.ky) * len(grids.kx)
    sizes = [math.prod(array.shape) for array in TransferLayout(grids).arrays()]
    by_plane = share.ky.count * len(grids.kx) * share.z.count * (share.mu.count + 6)
    triads = len(keys.triads) * 12 * modes
    on_each = share.species.count * (by_plane + triads) + 2 * max(sizes) + 6 * modes
    if grids.case.single_precision:  # a filtered copy of h in doubles, with rows of whole vectors
        on_each += 2 * share.species.count * by_plane * (share.v.count + 7)
    return 8 * (math.prod(layout.values()) * on_each + 4 * sum(sizes))
