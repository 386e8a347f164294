from types import SimpleNamespace

import pytest

from api_server.web.server.load_balancing import ConnectionCounts


def fork_worker(counts, arbiter, age):
    worker = SimpleNamespace(age=age)
    counts.assign_worker_index(arbiter, worker)
    arbiter.WORKERS[age] = worker
    return worker.connection_count


@pytest.mark.parametrize(
    ("own_count", "other_count", "expected"),
    [(10, 0, True), (6, 4, True), (6, 5, False), (5, 5, False), (0, 10, False)],
)
def test_worker_sheds_only_with_two_more_connections(own_count, other_count, expected):
    counts, arbiter = ConnectionCounts(2), SimpleNamespace(WORKERS={})
    worker, other = fork_worker(counts, arbiter, 1), fork_worker(counts, arbiter, 2)
    worker.set_count(own_count)
    other.set_count(other_count)
    assert worker.should_shed() is expected


def test_replacement_worker_reuses_the_index_of_the_dead_one():
    counts, arbiter = ConnectionCounts(3), SimpleNamespace(WORKERS={})
    indexes = [fork_worker(counts, arbiter, age).index for age in (1, 2, 3)]
    del arbiter.WORKERS[2]
    assert fork_worker(counts, arbiter, 5).index == indexes[1]
