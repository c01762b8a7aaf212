import pytest
from pytest import approx

from alfven.bench.formulas import amdahl_fraction, efficiency, masking_rate
from alfven.bench.roofline import against_ceilings
from alfven.models.cost import Work


def test_the_published_times_on_the_k_computer_give_the_published_figures():
    assert f"{efficiency(73_728, 9.127, 589_824, 1.485):.1%}" == "76.8%"
    assert f"{amdahl_fraction([73_728, 589_824], [9.127, 1.485]):.5%}" == "99.99994%"


def test_a_fit_recovers_amdahls_fraction_and_needs_two_points():
    cores = [2, 3, 8, 64]
    assert amdahl_fraction(cores, [7 * (0.1 + 0.9 / n) for n in cores]) == approx(0.9)
    assert amdahl_fraction([4], [1.0]) is None


def test_an_ideal_communication_thread_among_eight_masks_seven_eighths():
    assert masking_rate(3.0, 2.0, 3.0 + 2.0 / 8) == approx(0.875)


@pytest.mark.parametrize(
    ("work", "traffic", "bound", "share"),
    [
        (Work(2e8, 2.4e9, 1), 2.4e9, "memory", 0.8),  # the triad
        (Work(2e8, 2.4e9, 1), 0, "arithmetic", 0.2 / 30),
        (Work(1.5e10, 1e6, 1), 1e6, "arithmetic", 0.5),
        (Work(1.5e10, 1e6, 1, single=True), 1e6, "arithmetic", 0.25),
    ],
)
def test_the_slower_ceiling_bounds_a_phase(work, traffic, bound, share):
    found = against_ceilings(work, traffic, seconds=0.3, peak=1e11, rate=1e10)
    assert (found["bound"], found["share_of_ceiling"]) == (bound, approx(share))
