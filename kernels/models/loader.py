"""Runs the package that is appended to the launcher. Usage: python -c THIS_TEXT LAUNCHER ARGUMENTS..."""

from __future__ import annotations

import sys

# -c searches the working folder, where a checkout named torch would hide the installed one.
sys.path = [folder for folder in sys.path if folder]

import importlib.abc  # noqa: E402
import re  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402


class AppendedSources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, launcher: str) -> None:
        with open(launcher, encoding="utf-8") as file:
            parts = re.split(r"^#### (\S+)\.py\n", file.read(), flags=re.MULTILINE)
        self.sources = {
            parts[i].replace("/", ".").removesuffix(".__init__"): parts[i + 1]
            for i in range(3, len(parts), 2)
        }

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package="." not in name) if name in self.sources else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        exec(compile(self.sources[name], f"<{name}>", "exec"), vars(module))


sys.meta_path.insert(0, AppendedSources(sys.argv[1]))
sys.exit(importlib.import_module("kernlap_models.command").main(sys.argv[2:]))
