import threading
import time
from itertools import count
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from helpers import PHONE, build_numbered_specs
from sdk.pipeline import runner
from sdk.pipeline.scheduler import group_into_batches, run_in_batches


class RecordingEngine:
    def __init__(self, concurrent_calls=None, delay=0.0):
        self.concurrent_calls, self.delay, self.calls = concurrent_calls, delay, []

    def propose(self, problems, seeds):
        self.calls.append((threading.get_ident(), tuple(seeds)))
        time.sleep(self.delay)
        return [p.layout([(0, 0, 9, 9)] * len(p.spec.elements)) for p in problems]


SPECS = [sdk.LayoutSpec(PHONE, build_numbered_specs(1 + k % 3), name=str(k)) for k in range(40)]


def generate_with(engine, specs=SPECS):
    return sdk.generate_many(specs, config=sdk.Config(engine=engine), seed=range(len(specs)))


def test_batch_ends_at_count_or_cost_limit():
    batches = group_into_batches([1, 1, 1, 4, 2, 9, 1], max_count=3, max_cost=6, cost=int)
    assert list(batches) == [[1, 1, 1], [4, 2], [9], [1]]
    assert list(group_into_batches([])) == []


def test_sorted_batch_is_padded_to_its_highest_cost():
    sizes, costs = {"a": 1, "b": 2, "c": 2, "d": 1}, {"a": 1, "b": 1, "c": 4, "d": 1}
    batches = group_into_batches("abcd", max_cost=8, cost=costs.get, size=sizes.get)
    assert list(batches) == [["b", "c"], ["a", "d"]]


def test_unsorted_items_are_consumed_lazily():
    assert next(group_into_batches(count(), max_count=3)) == [0, 1, 2]


def test_inequality_budget_bounds_engine_calls(monkeypatch):
    spec, engine = (
        sdk.LayoutSpec(PHONE, build_numbered_specs(3), [sdk.NoOverlap()]),
        RecordingEngine(),
    )
    monkeypatch.setattr(runner, "_MAX_INEQUALITIES", 2 * sdk.Problem(spec).table.inequality_count)
    generate_with(engine, [spec] * 5)
    assert [seeds for _, seeds in engine.calls] == [(0, 1), (2, 3), (4,)]


@given(st.lists(st.integers(0, 50), max_size=1200), st.sampled_from([None, 1, 2, 5]))
def test_results_are_yielded_in_order(sizes, thread_count):
    assert list(run_in_batches(lambda batch: batch, sizes, thread_count)) == list(range(len(sizes)))


def test_engine_without_concurrent_calls_runs_in_calling_thread():
    engine = RecordingEngine()
    assert [layout.name for layout in generate_with(engine)] == [s.name for s in SPECS]
    assert engine.calls == [(threading.get_ident(), tuple(range(40)))]


def test_batches_are_independent_of_thread_count():
    serial, parallel = RecordingEngine(1), RecordingEngine(3, delay=0.05)
    assert generate_with(serial) == generate_with(parallel)
    assert {seeds for _, seeds in serial.calls} == {seeds for _, seeds in parallel.calls}
    assert len({thread for thread, _ in serial.calls}) == 1
    assert len({thread for thread, _ in parallel.calls}) > 1


def test_worker_thread_exception_propagates_to_caller():
    class FailingEngine(RecordingEngine):
        def propose(self, problems, seeds):
            if threading.current_thread() is not threading.main_thread():
                raise ZeroDivisionError
            return super().propose(problems, seeds)

    with pytest.raises(ZeroDivisionError):
        generate_with(FailingEngine(2, delay=0.05))


def test_error_cancels_pending_batches_and_joins_threads():
    engine, thread_count = RecordingEngine(3, delay=0.01), threading.active_count()
    with pytest.raises(sdk.SpecError) as exc_info:
        generate_with(engine, ["no spec", *SPECS * 100])
    assert exc_info.value.__notes__ == ["in the spec at index 0"]
    assert threading.active_count() == thread_count
    assert sum(len(seeds) for _, seeds in engine.calls) < 1000


def test_runs_in_the_calling_thread_if_no_thread_can_start(monkeypatch):
    expected, engine = generate_with(RecordingEngine()), RecordingEngine(concurrent_calls=3)
    monkeypatch.setattr(threading.Thread, "start", Mock(side_effect=RuntimeError))
    assert generate_with(engine) == expected
    assert {thread_id for thread_id, _ in engine.calls} == {threading.get_ident()}


def test_no_thread_outlives_a_large_call():
    threads = set(threading.enumerate())
    sdk.generate(
        sdk.LayoutSpec(PHONE, build_numbered_specs(45)), config=sdk.Config(device="cpu"), seed=0
    )
    assert set(threading.enumerate()) <= threads
