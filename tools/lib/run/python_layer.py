"""Gives one side of a pair a Python environment of its own, layered on the one in use.

run-shard carries this script, and runs it with the Python that the side would have used:

    python_layer.py make LAYER                    before the side's `setup`
    python_layer.py seal LAYER OWN OTHER...       once every side is set up

What `setup` installs goes into the layer, and is found first. Everything else, such as PyTorch, is
still imported from the environment below, which is never written to.
"""

from __future__ import annotations

import importlib.metadata
import importlib.util
import json
import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
import urllib.parse
import venv
from pathlib import Path

STAND_IN_MARK = "kernlap-stand-in"

# Python reads a folder's .pth files in the order of their names, so this one runs after the side's own.
HOOK_NAME = "zzz_kernlap_layer"
HOOK = """\
import site, sys

if site.ENABLE_USER_SITE:
    site.addsitedir(site.getusersitepackages())
sys.path += {own_roots!r}
own_paths = list(sys.path)
own_finders = [f for f in sys.meta_path if not getattr(f, "__module__", "").startswith("_frozen_importlib")]
for folder in {below!r}:
    site.addsitedir(folder)
# An editable install below may have put itself first, and one of the side's own may have put itself last.
sys.path[:] = own_paths + [path for path in sys.path if path not in own_paths]
sys.meta_path[:] = own_finders + [finder for finder in sys.meta_path if finder not in own_finders]
"""


def folders_below() -> list[str]:
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    known = [folder for folder in user + site.getsitepackages() if os.path.isdir(folder)]
    return sorted(known, key=lambda folder: sys.path.index(folder) if folder in sys.path else len(sys.path))


def packages_of(layer: Path) -> Path:
    return next(layer.glob("lib/*/site-packages"))


def name_of(distribution: importlib.metadata.Distribution) -> str:
    return re.sub(r"[-_.]+", "_", str(distribution.metadata.get("Name", ""))).lower()


def installed_in(layer: Path) -> set[str]:
    folders = [packages_of(layer), *layer.glob("user/lib/*/site-packages")]
    return {name_of(each) for each in importlib.metadata.distributions(path=list(map(str, folders)))}


def write_hook(layer: Path, own_roots: list[str]) -> None:
    packages = packages_of(layer)
    (packages / f"{HOOK_NAME}.py").write_text(
        HOOK.format(below=folders_below(), own_roots=own_roots), "utf-8"
    )
    (packages / f"{HOOK_NAME}.pth").write_text(f"import {HOOK_NAME}\n")


def wrap_scripts(layer: Path) -> None:
    """pip, pytest and torchrun name their interpreter in their first lines, and would go round the layer."""
    interpreter = os.fsencode(os.path.join(os.path.dirname(sys.executable), "python"))
    folders = [os.path.dirname(sys.executable), sysconfig.get_path("scripts"), f"{site.getuserbase()}/bin"]
    for script in [path for folder in dict.fromkeys(folders) for path in Path(folder).glob("*")]:
        wrapper = layer / "bin" / script.name
        if wrapper.exists() or not script.is_file() or not os.access(script, os.R_OK | os.X_OK):
            continue
        with script.open("rb") as file:
            start = file.read(1024)
        if start.startswith(b"#!") and interpreter in b" ".join(start.splitlines()[:2]):
            words = shlex.join([str(layer / "bin/python"), str(script)])
            wrapper.write_bytes(os.fsencode(f'#!/bin/sh\nexec {words} "$@"\n'))
            wrapper.chmod(0o755)


def add_stand_ins(layer: Path) -> None:
    """uv looks only in the layer itself, and would install PyTorch again. So until the layer is sealed it
    has a record of each package below. A record lists no file but its own, so removing it harms nothing."""
    seen = {"", *installed_in(layer)}
    for distribution in importlib.metadata.distributions(path=folders_below()):
        name, metadata = name_of(distribution), distribution.read_text("METADATA")
        if name in seen or not (metadata or distribution.read_text("PKG-INFO")):
            continue
        seen.add(name)
        folder = packages_of(layer) / f"{name}-{distribution.version}.dist-info"
        files = {
            file: distribution.read_text(file) for file in ("WHEEL", "entry_points.txt", "top_level.txt")
        }
        files.update({"METADATA": metadata or distribution.read_text("PKG-INFO"), STAND_IN_MARK: "\n"})
        names = [file for file, text in files.items() if text]
        files["RECORD"] = "".join(f"{folder.name}/{file},,\n" for file in [*names, "RECORD"])
        folder.mkdir()
        for file in [*names, "RECORD"]:
            (folder / file).write_text(files[file] or "", "utf-8")


def make(layer: Path) -> None:
    """A job's later suites use the layer of its first."""
    # `pip install --user` works only where the system's packages are visible.
    venv.create(layer, system_site_packages=bool(site.ENABLE_USER_SITE), symlinks=True)
    write_hook(layer, [])
    wrap_scripts(layer)
    add_stand_ins(layer)


def import_roots(distribution: importlib.metadata.Distribution) -> list[Path]:
    """The folders from which an editable install may be imported."""
    roots = [Path(folder) for folder in sys.path if folder]
    for module in (distribution.read_text("top_level.txt") or name_of(distribution)).split():
        spec = importlib.util.find_spec(module) if module.isidentifier() else None
        places = (spec.submodule_search_locations or [spec.origin]) if spec else []
        roots += [Path(place).parent for place in places if place]
    return [root.resolve() for root in roots]


def is_within(path: Path, folder: Path) -> bool:
    return path == folder or folder in path.parents


def seal(layer: Path, own: Path, others: list[Path]) -> None:
    """Makes sure that the side does not import another side's code from the environment below."""
    for mark in list(packages_of(layer).glob(f"*.dist-info/{STAND_IN_MARK}")):
        shutil.rmtree(mark.parent)
    installed = installed_in(layer)
    own_roots = []
    for distribution in importlib.metadata.distributions(path=folders_below()):
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        if "dir_info" not in origin or name_of(distribution) in installed:
            continue
        source = Path(urllib.parse.unquote(urllib.parse.urlparse(origin["url"]).path)).resolve()
        owners = [folder for folder in [own, *others] if is_within(source, folder)]
        other = max(owners, key=lambda folder: len(folder.parts), default=own)
        if other == own:
            continue
        roots = [root for root in import_roots(distribution) if is_within(root, other)]
        if not roots or not origin["dir_info"].get("editable"):
            sys.exit(
                f"both sides would import the {distribution.metadata['Name']} that was installed from {other}; "
                "install it in `setup`, with the pip or uv that is on PATH"
            )
        own_roots += [str(own / root.relative_to(other)) for root in roots]
    write_hook(layer, own_roots)


if __name__ == "__main__":
    action, layer_name, *sides = sys.argv[1:]
    if action == "make":
        make(Path(layer_name))
    else:
        seal(Path(layer_name), Path(sides[0]), [Path(name) for name in sides[1:]])
