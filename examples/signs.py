"""Trains a diffusion model conditioned on text, and lays out new signs with it.

    python examples/signs.py train.jsonl --minutes 4

Each layout in the file is a line of characters in reading order: elements with the label "glyph"
and a `text`, on a canvas of 256 by 256. The model is saved to ./signs-model and reused.
"""

import argparse
import sys
from pathlib import Path

import sdk
from layout_sdk_engines.training import __main__ as training

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("layouts")
parser.add_argument("--minutes", default="4")
parser.add_argument(
    "--words", nargs="+", default=["老北京炸酱面", "Will's Mill", "24小时", "一品香"]
)
options = parser.parse_args()

if not Path("signs-model/diffusion.safetensors").exists():
    arguments = [options.layouts, "--out", "signs-model", "--minutes", options.minutes]
    arguments += ["--engine", "diffusion", "--text", "--learning-rate", "0.003"]
    arguments += ["--network", "width=64", "encoder_layers=1", "denoiser_layers=2"]
    if exit_code := training.main(arguments):
        sys.exit(exit_code)

config = sdk.Config(engine="diffusion", model="signs-model")
for number, word in enumerate(options.words, 1):
    glyphs = [sdk.ElementSpec(label="glyph", text=char) for char in word if not char.isspace()]
    layout = sdk.generate(sdk.LayoutSpec(sdk.Canvas(256, 256), glyphs), config=config, seed=0)
    sdk.write_layouts(layout, f"sign-{number}.svg")
    print(f"Wrote sign-{number}.svg")
