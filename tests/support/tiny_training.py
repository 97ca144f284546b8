"""A dataset and networks small enough to train in a test."""

import random
from collections import Counter

import attrs
import pytest
import torch

import sdk
from helpers import PHONE
from layout_sdk_engines.autoregressive import network as autoregressive
from layout_sdk_engines.diffusion import model as diffusion
from layout_sdk_engines.training.dataset import to_samples
from layout_sdk_engines.training.run import DatasetSplits, train_engine
from layout_sdk_engines.training.trainer import Schedule

LABELS = ("banner", "mark", "row")
_SHARED_SETTINGS = {"width": 32, "heads": 2, "encoder_layers": 1}
TINY_ARCHITECTURES = {
    "autoregressive": autoregressive.Architecture(
        **_SHARED_SETTINGS, decoder_layers=1, head_width=32
    ),
    "diffusion": diffusion.Architecture(**_SHARED_SETTINGS, denoiser_layers=1),
}
SHORT_SCHEDULE = Schedule(steps=12, batch_elements=60, validate_every=4)
CONVERGING_SCHEDULE = Schedule(
    steps=400, batch_elements=150, learning_rate=8e-3, validate_every=200
)


def build_screen(seed):
    rows = [
        sdk.Element("", "row", 20, 200 + 70 * k, 350, 60)
        for k in range(random.Random(seed).randint(1, 4))
    ]
    return sdk.Layout(
        PHONE,
        [sdk.Element("", "banner", 0, 0, 390, 120), sdk.Element("", "mark", 20, 20, 40, 40), *rows],
    )


DATASET = DatasetSplits(
    [build_screen(seed) for seed in range(40)], [build_screen(seed) for seed in range(40, 44)]
)
SAMPLES = to_samples(DATASET.training, sdk.ModelInfo(LABELS), Counter())


def train_tiny_model(
    directory,
    engine="autoregressive",
    schedule=SHORT_SCHEDULE,
    data=DATASET,
    device="cpu",
    architecture=None,
    **options,
):
    options |= {
        "architecture": architecture or TINY_ARCHITECTURES[engine],
        "device": torch.device(device),
    }
    return train_engine(data, directory, schedule=schedule, **options)


def assert_training_converges(directory, engine, device="cpu"):
    train_tiny_model(directory, engine, CONVERGING_SCHEDULE, device=device)
    spec = sdk.LayoutSpec(PHONE, [sdk.ElementSpec(label, label) for label in LABELS])
    layout = sdk.generate(spec, config=sdk.Config(engine=engine, model=directory), seed=0)
    for label, expected in (("banner", (0, 0, 390, 120)), ("row", (20, 200, 350, 60))):
        assert attrs.astuple(layout[label].box) == pytest.approx(expected, abs=20)
