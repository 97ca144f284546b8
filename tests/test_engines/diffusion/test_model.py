import random

import attrs
import numpy as np
import torch

import sdk
from engine_inputs import build_conditioning
from helpers import PHONE, get_boxes_by_id
from layout_sdk_engines.diffusion.engine import load
from tiny_training import CONVERGING_SCHEDULE, TINY_ARCHITECTURES, DatasetSplits, train_tiny_model

CONFIG = sdk.Config(engine="diffusion", device="cpu")


def test_denoiser_is_permutation_equivariant():
    engine, noisy = load(CONFIG), torch.linspace(0, 1, 24).view(1, 6, 4)
    labels = ("toolbar", "icon", "text", "image", "button")
    sigma, estimates = torch.tensor([[[0.1]]]), []
    for order in ([0, 1, 2, 3, 4], [3, 1, 4, 0, 2]):
        elements = [sdk.ElementSpec(labels[k], labels[k]) for k in order]
        spec = sdk.LayoutSpec(PHONE, elements, [sdk.Inside("icon", "toolbar")])
        context = engine.network.encode(build_conditioning(engine.model, spec))
        x = noisy[:, [0, *(k + 1 for k in order)]]
        denoised = engine.network.forward(context, x, sigma, context.compute_posterior(x, sigma)[0])
        estimates.append(denoised[0, 1:][np.argsort(order)])
    torch.testing.assert_close(*estimates, atol=1e-4, rtol=0)


def build_word_layout(letters):
    widths = [{"i": 10, "W": 50}[letter] for letter in letters]
    starts = 20 + np.cumsum([0, *widths])
    glyphs = zip(letters, starts.tolist(), widths, strict=False)
    elements = [sdk.Element("", "glyph", x, 100, width, 50, text=text) for text, x, width in glyphs]
    return sdk.Layout(sdk.Canvas(256, 256), elements)


def test_text_model_is_conditioned_on_text_and_list_order(tmp_path):
    words = [build_word_layout(random.Random(seed).choices("iW", k=3)) for seed in range(60)]
    architecture = attrs.evolve(TINY_ARCHITECTURES["diffusion"], text=True)
    data = DatasetSplits(words, words[:5])
    train_tiny_model(tmp_path, schedule=CONVERGING_SCHEDULE, data=data, architecture=architecture)
    for letters in ("iWi", "WiW"):
        glyphs = [sdk.ElementSpec(label="glyph", text=letter) for letter in letters]
        spec = sdk.LayoutSpec(sdk.Canvas(256, 256), glyphs)
        layout = sdk.generate(spec, config=attrs.evolve(CONFIG, model=tmp_path), seed=0)
        expected = [*get_boxes_by_id(build_word_layout(letters)).values()]
        np.testing.assert_allclose([*get_boxes_by_id(layout).values()], expected, atol=12)
