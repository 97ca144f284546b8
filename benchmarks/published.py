"""Baseline networks of the published sizes, with random weights. Only the network is timed."""

import time

import torch
from torch import nn

ELEMENT_COUNT = 10


def build_layoutformer():
    """8 encoder and 8 decoder layers of width 512, five tokens per element and no KV cache."""
    network = nn.Transformer(512, 8, 8, 8, 2048, batch_first=True).eval()
    source, target = (torch.randn(1, length * ELEMENT_COUNT, 512) for length in (2, 5))

    def decode_tokens():
        memory = network.encoder(source)
        for length in range(1, target.shape[1] + 1):
            causal_mask = network.generate_square_subsequent_mask(length, target.device)
            tokens = network.decoder(
                target[:, :length], memory, tgt_mask=causal_mask, tgt_is_causal=True
            )
        return tokens

    return decode_tokens


def build_layoutdm():
    """8 layers and 1000 steps. The paper gives no width, and 256 is a low estimate."""
    return _build_denoiser(layer_count=8, width=256, step_count=1000, batch_size=1)


def build_layoutflow(batch_size=32):
    """12.6 million parameters and 100 steps."""
    return _build_denoiser(layer_count=4, width=512, step_count=100, batch_size=batch_size)


def _build_denoiser(layer_count, width, step_count, batch_size):
    layer = nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True)
    network = nn.TransformerEncoder(layer, layer_count).eval()
    boxes = torch.randn(batch_size, ELEMENT_COUNT, width)
    return lambda: [network(boxes) for _ in range(step_count)][-1]


@torch.inference_mode()
def time_baseline(build_baseline, device):
    with torch.device(device):
        run_inference = build_baseline()
    start_time = time.perf_counter()
    run_inference().cpu()
    return time.perf_counter() - start_time
