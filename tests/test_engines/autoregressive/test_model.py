import attrs
import torch

import sdk
from engine_inputs import build_conditioning, search_beam
from helpers import PHONE
from layout_sdk_engines.autoregressive.engine import load
from layout_sdk_engines.autoregressive.heads import EdgeHead
from layout_sdk_engines.autoregressive.loss import compute_nll_loss


def test_serialized_constraints_reduce_violations(invalid_counter):
    elements = [sdk.ElementSpec(label, label) for label in ("image", "button")]
    spec = sdk.LayoutSpec(PHONE, elements, [sdk.Above("button", "image")])
    unpruned = {"single_beam": True, "constraint_pruning": False}
    with_serialization = invalid_counter(spec, **unpruned)
    assert 2 * with_serialization < invalid_counter(spec, **unpruned, serialization=False)


def test_encoder_is_permutation_equivariant(config_factory):
    engine, hidden = load(config_factory()), []
    elements = [sdk.ElementSpec(label, label) for label in ("toolbar", "icon", "text")]
    for permutation in (elements, elements[::-1]):
        spec = sdk.LayoutSpec(PHONE, permutation, [sdk.Inside("icon", "toolbar")])
        hidden.append(engine.network.encode(build_conditioning(engine.model, spec)).hidden[0, 1:])
    torch.testing.assert_close(hidden[0], hidden[1].flip(0), atol=1e-4, rtol=0)


def test_kv_cache_decoding_matches_teacher_forcing(config_factory, in_torch, monkeypatch):
    engine, outputs, forward = load(config_factory(single_beam=True)), [], EdgeHead.forward
    monkeypatch.setattr(
        EdgeHead, "forward", lambda *arguments: outputs.append(forward(*arguments)) or outputs[-1]
    )
    labels = ("toolbar", "icon", "text", "image", "button")
    elements = [sdk.ElementSpec(label, label) for label in labels]
    spec = sdk.LayoutSpec(PHONE, elements, [sdk.Above("icon", "image")])
    beam = search_beam(engine, spec)
    decoded, order = [*outputs], beam.steps[0].argsort()

    sorted_spec = attrs.evolve(spec, elements=[elements[k] for k in order])
    boxes = torch.tensor(beam.boxes[:, order] / [390, 390, 844, 844]).float()
    compute_nll_loss(engine.network, build_conditioning(engine.model, sorted_spec), boxes)
    for step in range(5):
        for edge, forced in enumerate(outputs[-4:]):
            # The copy candidates are in a different order, so the means are compared.
            means = [
                (candidates.logits[row].softmax(-1) * candidates.values[row]).sum()
                for candidates, row in ((decoded[4 * step + edge], 0), (forced, (0, step)))
            ]
            torch.testing.assert_close(*means, atol=1e-4, rtol=0)
