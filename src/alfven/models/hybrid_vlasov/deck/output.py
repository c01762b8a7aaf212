"""What is written and when, and the balancing of ranks."""

from alfven.models.hybrid_vlasov.deck.draft import Draft, along
from alfven.models.hybrid_vlasov.keys.case import ENDLESS


def read_output(draft: Draft) -> None:
    keys = draft.keys
    _snapshots(draft)
    if keys.integer("io.diagnostic_write_interval"):
        draft.count("output.history_steps", "io.diagnostic_write_interval")
    if keys.number("io.restart_walltime_interval") > 0:
        draft.copy("checkpoint.seconds", "io.restart_walltime_interval")
    draft.count("parallel.balance_steps", "loadBalance.rebalanceInterval")
    if keys.words("loadBalance.algorithm"):
        draft.note(
            "loadBalance.algorithm has no effect. Cells are dealt along a Hilbert curve, unless "
            "--set parallel.partitioner=rcb (or rib, hsfc, graph, hypergraph) chooses otherwise"
        )


def _snapshots(draft: Draft) -> None:
    """Set the snapshots' cadence from the deck's first series of outputs."""
    intervals = draft.keys.numbers(key := "io.system_write_t_interval")
    if not intervals or intervals[0] < 0:
        draft.put("output.snapshot_interval", ENDLESS, key)
        return
    if intervals[0] == 0:
        draft.put("output.snapshot_steps", 1, key)
    else:
        draft.put("output.snapshot_interval", intervals[0], key)
    if len(intervals) > 1:
        draft.note(f"Only the first of the {len(intervals)} system_write series is written")
    if stride := _stride(draft, key := "io.system_write_distribution_stride"):
        draft.put("output.distribution_stride", stride, key)
    lines = along("io.system_write_distribution_?line_stride", "xyz")
    strides = [_stride(draft, line) for line in lines]
    if all(strides):
        draft.put("output.distribution_lines", strides, lines[0])


def _stride(draft: Draft, key: str) -> int:
    """The stride of the cells whose f is written; 0 for none."""
    first = next(iter(draft.keys.numbers(key)), 0.0)
    if first != int(first):
        raise draft.keys.error(key, f"must be a whole number, not {first:g}")
    return max(int(first), 0)
