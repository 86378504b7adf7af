"""A newcomer's clone."""

import os
import shutil
import subprocess

from source_copy import copy_source


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


class Checkout:
    def __init__(self, home):
        self.home, self.folder = home, home / "kernlap"
        origin = copy_source(home / "origin")
        git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@invalid"]
        for step in (["init"], ["add", "--all"], ["commit", "--message", "Source"]):
            run(*git, *step)
        run("git", "clone", origin.as_uri(), self.folder, umask=0o077)

    def make(self, *arguments, status=0):
        """Under a strict umask, which must not reach what is installed."""
        inherited = {name: value for name, value in os.environ.items() if name == "PATH" or "CCACHE" in name}
        environment = inherited | {"HOME": self.home, "GPU_BACKENDS": "none"}
        return run("make", *arguments, status=status, cwd=self.folder, env=environment, umask=0o077)

    def built(self, pattern):
        (path,) = (self.folder / "build").glob(pattern)
        return path

    def delete(self):
        shutil.rmtree(self.home)
