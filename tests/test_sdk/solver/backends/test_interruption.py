"""Ctrl-C and cancellation. Each search here would exceed the test timeout unless it is stopped."""

import signal
import threading

import highspy
import pytest
from ortools.sat.python import cp_model

import sdk
from helpers import RandomEngine
from random_specs import build_packing
from sdk.solver import search
from sdk.solver.backends import highs
from sdk.solver.backends.interruption import run_interruptibly
from sdk.solver.deadline import Deadline


@pytest.fixture
def default_interrupt_handler():
    """A process that a shell starts in the background inherits an ignored SIGINT."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.usefixtures("default_interrupt_handler")
@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
@pytest.mark.parametrize("thread_count", [1, 2])
def test_ctrl_c_stops_every_search(monkeypatch, thread_count):
    solve, statuses = cp_model.CpSolver.solve, []

    def send_interrupt():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    all_searching = threading.Barrier(thread_count, threading.Timer(0.2, send_interrupt).start)

    def record_solve(solver, model):
        all_searching.wait(60)
        statuses.append(solve(solver, model))
        return statuses[-1]

    def stop_search(solver, stop=cp_model.CpSolver.stop_search):
        stopped_solvers.add(solver)
        stop(solver)

    stopped_solvers, engine = set(), RandomEngine()
    engine.concurrent_calls = thread_count
    monkeypatch.setattr(search, "_INITIAL_BUDGET", 1e6)
    monkeypatch.setattr(cp_model.CpSolver, "solve", record_solve)
    monkeypatch.setattr(cp_model.CpSolver, "stop_search", stop_search)
    config = sdk.Config(engine=engine, time_limit=60)
    with pytest.raises(KeyboardInterrupt):
        sdk.generate_many([build_packing(30, 0.99)] * 8, config=config, seed=0)
    assert len(stopped_solvers) == thread_count
    assert statuses == [cp_model.UNKNOWN] * thread_count
    assert not [
        thread for thread in threading.enumerate() if thread.name.startswith("layout-sdk-solver")
    ]


def test_large_linear_program_is_stopped_and_its_solver_can_be_reused(monkeypatch):
    def stop_immediately(solve, stop, _deadline):
        stop()
        solve()
        raise KeyboardInterrupt

    solver = highspy.Highs()
    solver.silent()
    solver.setOptionValue("presolve", "off")
    x, y = solver.addVariable(obj=1), solver.addVariable(obj=2)
    solver.addConstr(x + y >= 3)
    monkeypatch.setattr(highs, "_MIN_INTERRUPTIBLE_ROW_COUNT", 0)
    with monkeypatch.context() as patch:
        patch.setattr(highs, "run_interruptibly", stop_immediately)
        with pytest.raises(KeyboardInterrupt):
            highs.run_highs(solver, Deadline(60))
    assert solver.getModelStatus() == highspy.HighsModelStatus.kInterrupt
    highs.run_highs(solver, Deadline(60))
    assert solver.getObjectiveValue() == 3
    assert not solver.cbSimplexInterrupt.callbacks


def test_stop_is_repeated_until_the_solver_returns():
    cancelled, stop_requests = threading.Event(), threading.Semaphore(0)
    received = []

    def solve():
        cancelled.set()
        received.extend(stop_requests.acquire(timeout=60) for _ in range(3))

    with pytest.raises(sdk.SearchTimeout):
        run_interruptibly(solve, stop_requests.release, Deadline(600, cancelled=cancelled))
    assert received == [True] * 3


def test_solver_exception_propagates_to_caller():
    with pytest.raises(ZeroDivisionError):
        run_interruptibly(lambda: 1 / 0, lambda: None, Deadline(60))


def test_solver_runs_inline_when_no_thread_can_start(monkeypatch):
    def fail_start(_thread):
        raise RuntimeError("can't create new thread at interpreter shutdown")

    monkeypatch.setattr(threading.Thread, "start", fail_start)
    assert (
        run_interruptibly(threading.get_ident, lambda: None, Deadline(60)) == threading.get_ident()
    )
