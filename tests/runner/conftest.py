"""A workflow run, with the actions that its jobs download."""

import io
import tarfile

import pytest
from servers.actions import ActionsService
from workflow_run import WorkflowRun
from workspace import PROJECT


def tarball(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz", compresslevel=1) as archive:
        for name, path in files.items():
            if name == "action.yml":
                text = path.read_bytes().replace(b"using: node24", b"using: node20")
                entry = archive.gettarinfo(path, f"action/{name}")
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text))
            else:
                archive.add(path, f"action/{name}")
    return data.getvalue()


@pytest.fixture(scope="session")
def kit(build):
    """What `make test-runner` has installed."""
    return build / "runner-kit"


@pytest.fixture(scope="session")
def tarballs(kit):
    def thin(name):
        folder = f"actions/{name}"
        return {
            "action.yml": PROJECT / "tests/runner" / folder / "action.yml",
            "main.cjs": kit / folder / "main.cjs",
        }

    actions = {
        "kernlap@v1": {name: PROJECT / name for name in ("action.yml", ".github")},
        "upload-artifact@v7": thin("upload-artifact"),
        "download-artifact@v8": thin("download-artifact"),
        "github-script@v8": {
            f.name: f for f in (PROJECT / "tests/workflows/stand-ins/github-script").iterdir()
        },
    }
    return {name: tarball(files) for name, files in actions.items()}


@pytest.fixture
def run(work, serve, kit, tarballs):
    return WorkflowRun(work, serve(ActionsService(tarballs)), kit)
