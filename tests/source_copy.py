"""The project as someone else gets it."""

import shutil

from workspace import PROJECT


def copy_source(target):
    """The working tree's source, with nothing built."""
    caches = shutil.ignore_patterns("__pycache__", "node_modules")
    for name in (".github", "docs", "kernels", "matrix", "tests", "tools"):
        shutil.copytree(PROJECT / name, target / name, ignore=caches)
    for name in (".gitignore", "action.yml", "LICENSE", "Makefile", "README.md"):
        shutil.copy(PROJECT / name, target)
    return target
