"""The models' names and shapes. It needs no PyTorch, so that options are checked before the slow import."""

from __future__ import annotations

from typing import NamedTuple


class Family(NamedTuple):
    name: str
    optimizer: str
    classes: int
    batch: int  # the default
    size: int  # the default side of an image, or length of a sequence
    least_size: int = 1
    most_size: int | None = None


class Model(NamedTuple):
    family: Family
    layers: int = 0  # these three are 0 where torchvision defines the model
    hidden: int = 0
    heads: int = 0


# An image is halved five times. A transformer has an embedding for each position.
CNN = Family("cnn", "sgd", classes=1000, batch=128, size=224, least_size=32)
BERT = Family("bert", "adamw", classes=100, batch=8, size=512, most_size=512)
GPT2 = Family("gpt2", "adamw", classes=100, batch=4, size=512, most_size=1024)
LSTM = Family("lstm", "sgd", classes=100, batch=128, size=512)

MODELS = {
    **{f"resnet{depth}": Model(CNN) for depth in (50, 101, 152)},
    **{f"densenet{depth}": Model(CNN) for depth in (169, 201)},
    **{f"vgg{depth}": Model(CNN) for depth in (11, 13, 16, 19)},
    "bert-base": Model(BERT, 12, 768, 12),
    "bert-large": Model(BERT, 24, 1024, 16),
    "gpt2-small": Model(GPT2, 12, 768, 12),
    "gpt2-medium": Model(GPT2, 24, 1024, 16),
    "gpt2-large": Model(GPT2, 36, 1280, 20),
    "gpt2-xl": Model(GPT2, 48, 1600, 25),
    "lstm": Model(LSTM, 8, 1024),
}
DTYPES = {"fp32": "float32", "tf32": "float32", "fp16": "float16", "bf16": "bfloat16"}


class Case(NamedTuple):
    name: str
    model: Model
    precision: str
    batch: int
    size: int
