"""The command line."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection

from .catalog import CNN, DTYPES, MODELS, Case

MODES = ["inference", "train"]
LARGEST = 2**31 - 1


def whole_number(least: int, most: int = LARGEST) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f'"{text}" is not a whole number from {least} to {most}')
        return int(text)

    return parse


class NamesAmong:
    def __init__(self, choices: Collection[str]) -> None:
        self.choices = choices

    def __call__(self, text: str) -> list[str]:
        for name in text.split(","):
            if name not in self.choices:
                raise argparse.ArgumentTypeError(f'"{name}" is not one of {", ".join(self.choices)}')
        return list(dict.fromkeys(text.split(",")))


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kernlap-models",
        description="Times the inference and training steps of PyTorch models with random weights.",
        epilog="Result lines go to $KERNLAP_RESULTS. $KERNLAP_PYTHON names the Python to use.",
        allow_abbrev=False,
    )
    add, positive = parser.add_argument, whole_number(1)
    add("--backend", choices=["cpu", "cuda", "hip"], required=True, help="the kind of device")
    task = parser.add_mutually_exclusive_group(required=True).add_argument
    task("--variant", type=NamesAmong(MODELS), metavar="A,B", help=", ".join(MODELS))
    task("--check", action="store_true", help="only see that PyTorch and the device work")
    add("--precision", choices=list(DTYPES), default="fp32", help="default: fp32")
    add("--mode", type=NamesAmong(MODES), default=MODES, metavar="A,B", help="default: inference,train")
    add("--batch", type=positive, metavar="N", help="samples in a step; default: the model's")
    add("--size", type=positive, metavar="N", help="an image's side (224) or a sequence's length (512)")
    add("--layers", type=whole_number(1, 1000), metavar="N", help="another depth for BERT, GPT-2 or the LSTM")
    add("--warmup", type=whole_number(0), default=16, metavar="N", help="untimed steps; default: 16")
    add("--steps", type=positive, default=128, metavar="N", help="timed steps; default: 128")
    add("--threads", type=whole_number(1, 4096), metavar="N", help="CPU only; default: all that it may use")
    add("--seed", type=whole_number(0), default=1, metavar="N", help="for weights and inputs; default: 1")
    add("--version", action="store_true", help="print the version")  # the launcher answers it
    return parser


def print_option_table(parser: argparse.ArgumentParser) -> None:
    """tools/package/manual/generate reads this, and says what its fields are."""
    print("command", parser.prog, "", sep="\t")
    print("usage", " ".join(parser.format_usage().split()[2:]), sep="\t")
    print("about", parser.description, sep="\t")
    for option in parser._actions:
        choices = option.type.choices if isinstance(option.type, NamesAmong) else option.choices or []
        value = "" if option.nargs == 0 else option.metavar or option.dest.upper()
        takes = "choice" if choices else ""
        print("option", option.option_strings[-1], option.help, value, takes, " ".join(choices), sep="\t")
    print("note", parser.epilog, sep="\t")


def make_case(name: str, options: argparse.Namespace) -> Case:
    model = MODELS[name]
    family = model.family
    batch, size = options.batch or family.batch, options.size or family.size
    if size < family.least_size:
        raise ValueError(f"--size is {size}, but {name} needs at least {family.least_size}")
    if family.most_size and size > family.most_size:
        raise ValueError(f"--size is {size}, but {name} takes at most {family.most_size}")
    if options.layers and family is CNN:
        raise ValueError(f"--layers does not apply to {name}")
    if family is CNN and not name.startswith("vgg") and batch == 1 and size < 64:
        raise ValueError(f"batch normalization in {name} needs --batch 2 or --size 64, at least")
    return Case(name, model._replace(layers=options.layers or model.layers), options.precision, batch, size)


def parse(arguments: list[str]) -> tuple[argparse.Namespace, list[Case]]:
    """Exits with status 2 if they are wrong."""
    parser = make_parser()
    if arguments == ["--option-table"]:
        print_option_table(parser)
        parser.exit()
    options = parser.parse_args(arguments)
    if options.threads and options.backend != "cpu":
        parser.error("--threads is only for --backend cpu")
    try:
        return options, [make_case(name, options) for name in options.variant or []]
    except ValueError as error:
        parser.error(str(error))
