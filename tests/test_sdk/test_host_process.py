"""Effects on the host process, tested in a fresh interpreter."""

import multiprocessing
import os
import subprocess
import sys

import pytest

SPEC_CODE = """
import sdk
elements = [sdk.ElementSpec(id_, "text") for id_ in "abc"]
constraints = [sdk.NoOverlap(8), sdk.Inside("a", "b"), sdk.SameArea("b", "c"), sdk.Grid(7)]
spec = sdk.LayoutSpec(sdk.Canvas(390, 844), elements, constraints)
"""


def run_python(code, directory, **environment):
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=directory,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_validate_repair_and_render_do_not_import_torch(tmp_path):
    code = """
import sys
data = spec.to_dict()
for element in data["elements"]:
    element.update(x=5, y=5, width=100, height=100)
del data["constraints"]
layout = sdk.repair(sdk.Layout.from_dict(data), spec)
print(sdk.validate(layout, spec).ok, "<svg" in layout.to_svg(), "torch" in sys.modules)
"""
    assert run_python(SPEC_CODE + code, tmp_path) == "True True False\n"


@pytest.mark.parametrize("engine", ["autoregressive", "diffusion"])
def test_generate_neither_changes_nor_depends_on_global_state(tmp_path, engine):
    (tmp_path / "engines.py").write_text("is_host_module = True")
    host_code = """
import logging, random, signal, numpy, torch, engines
torch.set_default_dtype(torch.float64)
def get_state():
    return (
        random.getstate(), numpy.random.get_state()[1].tolist(), torch.get_rng_state().tolist(),
        torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled(),
        logging.root.level, [*logging.root.handlers], signal.getsignal(signal.SIGINT),
    )
before = get_state()
"""
    generate_code = f"""
import attrs
config = sdk.Config(engine="{engine}")
print(sdk.generate(attrs.evolve(spec, extra=sdk.Extra(2, 4)), config=config, seed=3).to_dict())
"""
    checks = (
        "import sdk.solver.backends.cpsat\nassert get_state() == before and engines.is_host_module"
    )
    # Either module would slow the first call.
    checks += "\nimport sys\nassert not {'torch._dynamo', 'sympy'} & sys.modules.keys()"
    output = run_python(
        host_code + SPEC_CODE + generate_code + checks, tmp_path, PYTHONHASHSEED="1"
    )
    assert output == run_python(SPEC_CODE + generate_code, tmp_path, PYTHONHASHSEED="2")
    assert output.count("\n") == 1


def test_generate_writes_no_telemetry_files(tmp_path, monkeypatch):
    """By default, ONNX Runtime stores a device id and events to upload."""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    environment = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))
    run_python(SPEC_CODE + "sdk.generate(spec)", tmp_path, **environment)
    assert not [*tmp_path.iterdir()]


def test_generate_many_runs_after_main_thread_exits(tmp_path):
    code = """
import threading
def generate_after_exit():
    threading.main_thread().join()
    print(len(sdk.generate_many([spec] * 9)))
sdk.load_model()
threading.Thread(target=generate_after_exit).start()
"""
    assert run_python(SPEC_CODE + code, tmp_path, OMP_NUM_THREADS="2") == "9\n"


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_worker_process_matches_parent_process(tmp_path, method):
    """By default, torch hangs in a child that is forked after it has used its threads."""
    code = f"""
import functools, multiprocessing
configs = [sdk.Config(engine=name) for name in ("autoregressive", "diffusion")]
calls = [functools.partial(sdk.generate, spec, config=config, seed=1) for config in configs]
calls[0]()
with multiprocessing.get_context("{method}").Pool(1) as pool:
    print([pool.apply_async(call).get(120) == call() for call in calls])
"""
    assert run_python(SPEC_CODE + code, tmp_path, OMP_NUM_THREADS="2") == "[True, True]\n"


@pytest.mark.parametrize("host_pool_size", [0, 3])
def test_highs_thread_pool_is_not_modified(tmp_path, host_pool_size):
    code = f"""
import highspy
def solve_in_host(threads):
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", threads)
    solver.addVar(0, 1)
    assert solver.run() == highspy.HighsStatus.kOk
if {host_pool_size}:
    solve_in_host({host_pool_size})
layout = sdk.Layout(spec.canvas, [sdk.Element(id_, "text", 5, 5, 99, 99) for id_ in "abc"])
print(sdk.validate(sdk.repair(layout, spec), spec).ok, highspy.Highs.getThreadSchedulerNumThreads())
solve_in_host(3)
"""
    assert run_python(SPEC_CODE + code, tmp_path) == f"True {host_pool_size}\n"
