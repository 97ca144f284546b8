import json

import pytest
import torch

import sdk
from helpers import PHONE
from layout_sdk_engines.training.__main__ import main
from sdk.pipeline.registry import get_engine
from tiny_training import DATASET, LABELS, TINY_ARCHITECTURES


def test_command_trains_and_reports_invalid_options(tmp_path, capsys):
    defective = sdk.Layout(
        PHONE, [sdk.Element("", "row", -9, 0, 99, 9), sdk.Element("", "row", 0, 0, 0, 9)]
    )
    path, out = tmp_path / "data.jsonl", tmp_path / "model"
    layouts = [*DATASET.training, defective]
    path.write_text("\n".join(json.dumps(layout.to_dict()) for layout in layouts))
    arguments = f"{path} --validation {path} --out {out} --steps 2".split()
    assert main(arguments) == 0
    stderr = capsys.readouterr().err
    assert all(fragment in stderr for fragment in ("2 boxes clipped", "2 boxes left out", "2/2"))
    assert sdk.load_model(sdk.Config(model=out)).labels == LABELS
    assert main([*arguments, "--engine", "diffusion", "--network", "width=32"]) == 0
    for options, expected_message in (
        ("", "contains a model"),
        ("--text", "needs --engine diffusion"),
        ("--network width=30", "multiple of heads"),
        ("--network widht=32", '"width"'),
        ("--dropout 1", "dropout"),
    ):
        assert main([*arguments, *options.split()]) == 2
        assert expected_message in capsys.readouterr().err


@pytest.mark.parametrize("engine", TINY_ARCHITECTURES)
def test_fine_tunes_bundled_model_with_new_labels(tmp_path, engine):
    page = sdk.Layout(
        PHONE, [sdk.Element("", label, 0, 0, 99, 99) for label in ("headline", "sidebar", "text")]
    )
    path, out = tmp_path / "data.json", tmp_path / "model"
    path.write_text(json.dumps([page.to_dict()] * 3))
    arguments = f"{path} --out {out} --from document --engine {engine} --steps 1".split()
    assert main([*arguments, "--text"]) == 2
    assert main([*arguments, "--learning-rate", "1e-9"]) == 0
    config = sdk.Config(engine=engine, model=out)
    fine_tuned = get_engine(config).network
    pretrained = get_engine(sdk.Config(engine=engine, model="document")).network
    torch.testing.assert_close(fine_tuned.element_proj.weight, pretrained.element_proj.weight)
    expected_embeddings = pretrained.label_embedding.weight[[0, 1, 2, 3, 4, 4]]
    torch.testing.assert_close(fine_tuned.label_embedding.weight[:6], expected_embeddings)
    model = sdk.load_model(config)
    assert model.labels[4:] == ("title", "headline", "sidebar")
    assert (model.get_label_index("headline"), model.get_label_index("heading")) == (5, 4)
    assert "CDLA" in model.card["terms"]
    assert sdk.validate(sdk.generate(page, config=config), page.to_spec()).ok
