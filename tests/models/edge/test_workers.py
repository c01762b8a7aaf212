import threading

from alfven.models.edge.workers import Workers


def test_what_a_thread_made_is_freed_by_that_thread():
    """Or SciPy's factors would leak: gigabytes in the ITER example."""
    freed = []

    class Factors:
        def __init__(self, _):
            self.maker = threading.get_ident()

        def __del__(self):
            freed.append(self.maker == threading.get_ident())

    with Workers().holding(Factors, range(7)) as made:
        assert sorted(made) == list(range(7))
        assert not freed
    assert freed == [True] * 7
