"""Gives one side of a pair a Python environment of its own, layered on the one in use.

run-shard carries this script, and runs it with the Python that the side would have used:

    python_layer.py make LAYER                    before the side's `setup`
    python_layer.py seal LAYER OWN OTHER...       after it; OWN and OTHER are folders of the project

What `setup` installs goes into the layer, and is found first. Everything else, such as PyTorch, is
still imported from the environment below.

The environment below may hold the project too: an earlier step installed it, or `setup` went round the
layer. Sealing then lists, in the file `python-path`, where the side's own copy is. run-shard puts that
on PYTHONPATH, which every interpreter obeys.
"""

from __future__ import annotations

import importlib.metadata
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
    names = distribution.metadata.get_all("Name") or [""]
    return re.sub(r"[-_.]+", "_", names[0]).lower()


def installed_in(layer: Path) -> set[str]:
    folders = [packages_of(layer), *layer.glob("user/lib/*/site-packages")]
    return {name_of(each) for each in importlib.metadata.distributions(path=list(map(str, folders)))}


def write_hook(layer: Path) -> None:
    packages = packages_of(layer)
    (packages / f"{HOOK_NAME}.py").write_text(HOOK.format(below=folders_below()), "utf-8")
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
    write_hook(layer)
    wrap_scripts(layer)
    add_stand_ins(layer)


def is_within(path: Path, folder: Path) -> bool:
    return path == folder or folder in path.parents


def declared_names(folder: Path) -> set[str]:
    files = [folder / name for name in ("pyproject.toml", "setup.cfg", "setup.py")]
    text = "".join(file.read_text("utf-8", "replace") for file in files if file.is_file())
    project_name = re.search(r"""(?m)(?:^\s*|setup\(\s*)name\s*=\s*["']?([\w.-]+)""", text)
    return {re.sub(r"[-_.]+", "_", project_name[1]).lower()} if project_name else set()


class SharedInstall:
    """A package in the environment below, which may be the project that is being measured."""

    def __init__(self, distribution: importlib.metadata.Distribution, folders: list[Path]) -> None:
        self.distribution = distribution
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        url = urllib.parse.urlparse(origin.get("url", ""))
        source = Path(urllib.parse.unquote(url.path)).resolve()
        holders = [folder for folder in folders if url.scheme == "file" and is_within(source, folder)]
        self.folder = max(holders, key=lambda folder: len(folder.parts), default=None)
        self.source = source if self.folder and "dir_info" in origin else None
        self.editable = bool(origin.get("dir_info", {}).get("editable"))

    def files(self) -> list[importlib.metadata.PackagePath]:
        return [file for file in self.distribution.files or [] if ".." not in file.parts]

    def is_newer_than(self, time: float) -> bool:
        notes = [Path(str(file.locate())) for file in self.files() if file.name == "direct_url.json"]
        return any(note.stat().st_mtime >= time for note in notes)

    def copy_to(self, folder: Path) -> None:
        for file in self.files():
            if Path(str(file.locate())).is_file():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(str(file.locate()), folder / file)

    def modules_in(self, folder: Path) -> list[Path]:
        """Its top-level modules and packages, as that folder of the project has them."""
        names = (self.distribution.read_text("top_level.txt") or "").split()
        names += [file.parts[0].split(".")[0] for file in self.files() if file.suffix == ".py"]
        project = folder / self.source.relative_to(self.folder) if self.source and self.folder else folder
        roots = [project / root for root in (".", "src", "python", "lib")]
        roots += [
            folder / Path(entry).relative_to(self.folder)
            for entry in sys.path
            if self.folder and is_within(Path(entry), self.folder) and entry not in folders_below()
        ]
        candidates = [
            root / f"{name}{ending}"
            for name in dict.fromkeys([*names, name_of(self.distribution)])
            for root in roots
            for ending in ("", ".py")
        ]
        return [path for path in candidates if path.is_file() or any(path.glob("*.py"))]

    def needs_building(self, own: Path) -> bool:
        """Whether it has compiled parts that the side's own folder lacks."""

        def is_built(folder: Path) -> bool:
            return any(
                any(module.rglob("*.so")) or any(module.parent.glob("*.so"))
                for module in self.modules_in(folder)
            )

        in_place = self.editable and self.folder is not None and is_built(self.folder)
        return (in_place or any(file.suffix == ".so" for file in self.files())) and not is_built(own)


def own_path_for(install: SharedInstall, layer: Path, own: Path) -> list[Path]:
    """Where the side finds its own version of a package that is installed below."""
    is_own = install.folder == own
    made_by_setup = install.is_newer_than((packages_of(layer) / f"{HOOK_NAME}.py").stat().st_mtime)
    if is_own and made_by_setup and not install.editable:
        install.copy_to(layer / "copies")  # before the other side's `setup` replaces it
        return [layer / "copies"]
    roots = [module.parent for module in install.modules_in(own)]
    if roots and not install.needs_building(own):
        return roots
    if is_own:
        return []
    sys.exit(
        f"both sides would import the one {install.distribution.metadata['Name']} that is installed already; "
        "have `setup` install each side's own, as with `pip install -e .`"
    )


def seal(layer: Path, own: Path, others: list[Path]) -> None:
    """Makes sure that the side does not import another side's code from the environment below."""
    for mark in list(packages_of(layer).glob(f"*.dist-info/{STAND_IN_MARK}")):
        shutil.rmtree(mark.parent)
    installed = installed_in(layer)
    project = declared_names(own) if others else set()
    path: list[Path] = []
    for distribution in importlib.metadata.distributions(path=folders_below()):
        install = SharedInstall(distribution, [own, *others])
        name = name_of(distribution)
        if name not in installed and (install.folder or name in project):
            path += own_path_for(install, layer, own)
    (layer / "python-path").write_bytes(b":".join(dict.fromkeys(map(os.fsencode, path))))


if __name__ == "__main__":
    action, layer_name, *sides = sys.argv[1:]
    if action == "make":
        make(Path(layer_name))
    else:
        seal(Path(layer_name), Path(sides[0]), [Path(name) for name in sides[1:]])
