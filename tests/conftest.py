import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings

import sdk
from helpers import RANDOM_ENGINE_CONFIG
from layout_sdk_engines.runtime.dispatch import ExportedFunction

pytest.register_assert_rewrite("properties")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    phases=[Phase.generate],  # shrinking a failure would take minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ENGINES = {
    "autoregressive": sdk.Config(engine="autoregressive", time_limit=60),
    "diffusion": sdk.Config(engine="diffusion", time_limit=60),
    "structured": sdk.Config(engine="structured", time_limit=60),
    "random boxes": RANDOM_ENGINE_CONFIG,
}


@pytest.fixture
def in_torch(monkeypatch):
    """Runs the engines' torch functions, as on a GPU, instead of their exported graphs."""
    monkeypatch.setattr(ExportedFunction, "find_session", lambda *_: None)


@pytest.fixture(params=ENGINES)
def config(request):
    """A new engine joins the contract tests here."""
    return ENGINES[request.param]


@pytest.fixture
def torchrun(tmp_path):
    """A function that runs its arguments in two processes on loopback, in `tmp_path`."""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    interface = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}

    def run_processes(*arguments):
        result = subprocess.run(
            [*launcher, *loopback, *arguments],
            cwd=tmp_path,
            env=os.environ | interface,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == 0, result.stderr

    return run_processes
