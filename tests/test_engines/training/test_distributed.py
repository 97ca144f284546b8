"""Training in two processes on loopback, launched by torchrun."""

from safetensors.torch import load_file

import sdk
from layout_sdk_engines.training.__main__ import main
from tiny_training import DATASET


def test_distributed_training_synchronizes_weights(tmp_path, torchrun):
    """Each rank saves its weights, to show that ranks share gradients but not batches."""
    sdk.write_layouts(DATASET.training, tmp_path / "data.jsonl")
    (tmp_path / "save_ranks.py").write_text("""
import os, sys
from safetensors.torch import save_file
from layout_sdk_engines.training import __main__
from layout_sdk_engines.training.trainer import Trainer
run = Trainer.run
def run_and_save(trainer, *arguments):
    run(trainer, *arguments)
    save_file(trainer.network.state_dict(), "rank" + os.environ["RANK"])
Trainer.run = run_and_save
sys.exit(__main__.main())
""")
    options = ["--steps", "6", "--device", "cpu", "--batch-elements", "60", "--network", "width=32"]
    torchrun("save_ranks.py", "data.jsonl", "--out", "two", *options)
    first, second = (load_file(tmp_path / f"rank{rank}") for rank in (0, 1))
    assert all(first[name].equal(second[name]) for name in first)
    assert main([str(tmp_path / "data.jsonl"), "--out", str(tmp_path / "one"), *options]) == 0
    single_process = load_file(tmp_path / "one/autoregressive.checkpoint.safetensors")
    assert not single_process["network/label_embedding.weight"].equal(
        first["label_embedding.weight"]
    )
    assert sdk.load_model(sdk.Config(model=tmp_path / "two")).labels == ("banner", "mark", "row")
