"""Imports PyTorch by name, so that the type checker gives the same verdict with and without it."""

import importlib
import sys
from typing import Any

from .errors import Unusable


def load(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except Exception as error:  # a mismatched build raises OSError or RuntimeError
        raise Unusable(f"{sys.executable} cannot import {name}: {error}") from error


torch = load("torch")
nn = torch.nn
Module: Any = nn.Module
Tensor = Any
