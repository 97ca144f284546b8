"""Train a model for one engine on layouts in JSON or JSON Lines files."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import attrs

from sdk import Config, Layout, LayoutError, SpecError, read_layouts
from sdk.pipeline.devices import resolve_device
from sdk.training.split import split_dataset

from ..checkpoint import ModelManifest, find_model
from ..nn.architecture import read_architecture
from .preprocessing import PREPROCESSORS
from .registry import ENGINE_TYPES, Architecture
from .run import DatasetSplits, train_engine
from .trainer import Schedule
from .transfer import PretrainedModel


def _make_number_parser(
    convert: Callable[[str], float], minimum: float, maximum: float = 1e9
) -> Callable[[str], float]:
    def number(text: str) -> float:  # argparse prints this name: "invalid number value"
        if not minimum <= (value := convert(text)) <= maximum:
            raise argparse.ArgumentTypeError(f"must be from {minimum} to {maximum:g}, got {text}")
        return value

    return number


def _parse_setting(text: str) -> tuple[str, object]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value)
    except ValueError:
        raise argparse.ArgumentTypeError("must be like width=128 or attention=false") from None


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m layout_sdk_engines.training", description=__doc__)
    add, parse_count = parser.add_argument, _make_number_parser(int, 1)
    add("training", nargs="+", type=Path, help="training layouts")
    add("--validation", nargs="+", type=Path, help="validation layouts (default: a held-out split)")
    add("--supplement", nargs="+", type=Path, default=[], help="more layouts, from a biased sample")
    add("--out", type=Path, required=True, help="the model directory")
    add("--engine", choices=ENGINE_TYPES, default="autoregressive")
    add("--text", action="store_true", help="condition on text and list order (diffusion only)")
    add("--prepare", choices=PREPROCESSORS, help="preprocess the dataset as for a bundled model")
    add("--resume", action="store_true", help="resume from the checkpoint in --out")
    add("--from", dest="pretrained", metavar="MODEL", help="fine-tune this model")
    add("--like", metavar="MODEL", help="copy the aliases and the model card from this model")
    add("--device", default="auto")
    add("--dropout", type=float)
    add("--network", nargs="+", type=_parse_setting, default=[], help="settings, such as width=128")
    add("--keep-last", action="store_true", help="save the last weights instead of the best")
    for name, parse, description in (
        ("steps", parse_count, "number of optimizer steps"),
        ("minutes", _make_number_parser(float, 0.001), "time limit, which shortens the schedule"),
        ("batch_elements", parse_count, "elements per batch"),
        ("learning_rate", _make_number_parser(float, 1e-9), "peak learning rate"),
        ("augmentation", _make_number_parser(float, 0, 2), "scales the rate of augmentation"),
        ("validate_every", parse_count, "steps between validations and checkpoints"),
        ("patience", parse_count, "stop early after this many validations without improvement"),
        ("seed", _make_number_parser(int, 0), "seed for initialization, batches and dropout"),
    ):
        option, default = f"--{name.replace('_', '-')}", getattr(Schedule(), name)
        add(option, type=parse, default=default, help=f"{description} ({default})")
    return parser


def _read_files(paths: Sequence[Path]) -> list[Layout]:
    return [layout for path in paths for layout in read_layouts(path)]


def _load_pretrained(args: argparse.Namespace) -> PretrainedModel | None:
    if args.pretrained is None:
        return None
    if args.network or args.text:
        raise SpecError.at("$.from", "sets the architecture, so it excludes --network and --text")
    return PretrainedModel.load(args.pretrained, args.engine)


def _build_architecture(args: argparse.Namespace, base: PretrainedModel | None) -> Architecture:
    settings = attrs.asdict(base.network.architecture) if base else dict(args.network)
    if args.dropout is not None:
        settings["dropout"] = args.dropout
    if args.text:
        if args.engine != "diffusion":
            raise SpecError.at("$.text", "needs --engine diffusion")
        settings["text"] = True
    architecture: Architecture = read_architecture(ENGINE_TYPES[args.engine].architecture, settings)
    return architecture


def main(arguments: Sequence[str] | None = None) -> int:
    args, log = _build_parser().parse_args(arguments), partial(print, file=sys.stderr)
    fields = attrs.fields_dict(Schedule)
    schedule = Schedule(**{name: value for name, value in vars(args).items() if name in fields})
    try:
        pretrained = _load_pretrained(args)
        architecture = _build_architecture(args, pretrained)
        device = resolve_device(Config(device=args.device).device)
        data = _read_files(args.training)
        splits = (data, _read_files(args.validation)) if args.validation else split_dataset(data)
        state = train_engine(
            DatasetSplits(*splits, _read_files(args.supplement), PREPROCESSORS.get(args.prepare)),
            args.out,
            architecture=architecture,
            schedule=schedule,
            device=device,
            metadata=ModelManifest.read(find_model(args.like)).info if args.like else None,
            pretrained=pretrained,
            resume=args.resume,
            log=log,
        )
    except (LayoutError, OSError) as error:
        log(error)
        return 2
    except KeyboardInterrupt:
        log("Interrupted. Add --resume to continue from the last checkpoint.")
        return 130
    step, loss = state.losses[-1 - schedule.count_validations_since_best(state)]
    log(f"{args.out} contains the weights of step {step:,}, with validation loss {loss:.3f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
