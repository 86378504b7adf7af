"""A clone of a git URL is built, installed and packaged once. Then it is deleted."""

import os
import shutil

import pytest
from checkout import Checkout, run
from workspace import Workspace

# They build everything anew, so they wait for `make test-install`.
collect_ignore_glob = [] if "KERNLAP_TEST_INSTALL" in os.environ else ["test_*.py"]


def pytest_collection_modifyitems(items):
    """The tests that need the clone come before those that need it gone."""
    items.sort(key=lambda item: "packages" in item.fixturenames)


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    return Checkout(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="session")
def packages(checkout, tmp_path_factory):
    """A folder with the tarball and the package, each also unpacked, and an installation."""
    folder = tmp_path_factory.mktemp("packages")
    checkout.make("install", "dist", "deb", f"PREFIX={folder}/make install")
    shutil.move(checkout.built("*.tar.gz"), folder / "kernlap.tar.gz")
    shutil.move(checkout.built("*.deb"), folder / "kernlap.deb")
    checkout.delete()
    (folder / "tarball").mkdir()
    run("tar", "-xf", "kernlap.tar.gz", "-C", "tarball", "--strip-components", "1", cwd=folder)
    run("dpkg-deb", "--extract", "kernlap.deb", "deb", cwd=folder)
    return folder


@pytest.fixture(params=["make install", "tarball", "deb/usr"])
def installed(request, packages, tmp_path):
    """A scratch folder whose tools, and whose PATH, are those of one installation."""
    prefix = packages / request.param
    workspace = Workspace(prefix, tmp_path)
    workspace.env["PATH"] = f"{prefix}/bin:/usr/bin:/bin"
    yield workspace
    workspace.end_background_tools()
