"""A user's git checkout, in which a test runs `kernlap`."""

import subprocess

from workspace import Report

REPORT = """echo '{"value": '%s', "unit": "ms"}'\n"""


class Project:
    def __init__(self, work, files=None, name="my project"):
        self.work, self.folder = work, work / name
        self.here = self.folder
        work.env |= {"HOME": str(work / "home"), "XDG_CACHE_HOME": "", "XDG_DATA_HOME": ""}
        work.env["GIT_CONFIG_NOSYSTEM"] = "1"  # Debian's git-lfs switches itself on there
        if files is not None:
            self.folder.mkdir()
            self.git("init", "-q", "-b", "main")
            self.commit(files)

    def git(self, *args):
        return self.work.git(*args, store=self.folder)

    def write(self, files):
        for name, content in files.items():
            self.work.write(self.folder / name, content)

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, *options):
        self.git("clone", "-q", *options, self.folder.as_uri(), self.work / "clone")
        return Project(self.work, name="clone")

    def contents(self):
        """Every file, those of git included."""
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def start(self, *args, **options):
        return self.work.start("kernlap", *args, cwd=self.here, **options)

    def kernlap(self, *args, status=0, **options):
        return self.work.finish(self.start(*args, **options), status)

    def judge(self, subcommand, *args, status=0):
        return Report(self.kernlap(subcommand, "--format", "json", *args, status=status).out)

    def shell(self, script):
        subprocess.run(
            script, shell=True, cwd=self.folder, env=self.work.env, check=True, capture_output=True
        )
