"""Each kind of installation, with the clone deleted."""

import json
import re
import shutil

import pytest
from checkout import run
from projects import REPORT, Project
from servers.git import GitServer
from workspace import PROJECT

SUITES = sorted(path.stem for path in (PROJECT / "matrix").glob("*.yml") if path.stem != "platforms")
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread|resolv)\.so")


def run_first_variant(installed, suite, *platform):
    installed.tool("compute-matrix", suite, *platform, "--out", "plan.json")
    shard = json.loads((installed / "plan.json").read_text())["shards"][0]
    variant = shard["units"][0]["variant"]
    installed.tool("compute-matrix", suite, *platform, "--variants", variant, "--out", "plan.json")
    installed.run_shard()
    return set(installed.statuses().values())


@pytest.mark.parametrize("name", SUITES)
def test_a_shipped_suite_runs(installed, name):
    suite = installed.tool("find-suite", name).out.strip()
    assert suite.startswith(f"{installed.build}/")
    if name == "models" and installed.start("kernlap-models", "--backend", "cpu", "--check").wait() == 3:
        pytest.skip("needs PyTorch")
    installed.env["SWEEP_COMMAND"] = "true"  # one suite is for the user's own command
    statuses = run_first_variant(installed, suite, "--platform", "cpu")
    assert "ok" in statuses


def test_a_copied_example_runs_and_goes_to_a_store_over_https_and_to_a_dashboard(
    installed, serve, certificate
):
    shutil.copytree(installed.tool("find-suite", "--folder").out.strip(), installed / "matrix")
    assert run_first_variant(installed, "matrix/examples/python-script.yml") == {"ok"}
    server = serve(GitServer(installed / "server", certificate))
    installed.env |= {"SSL_CERT_FILE": str(certificate), "KERNLAP_STORE_TOKEN": server.WRITE_TOKEN}
    installed.upload(store=server.store)
    installed.tool("build-dashboard", "--store", server.store, "--out", "site")
    assert (installed / "site/index.html").exists()


def test_every_program_starts_and_has_a_page_that_renders_without_a_warning(installed):
    for program in (installed.build / "bin").iterdir():
        assert "(kernlap)" in installed.tool(program.name, "--version").out
        # man finds the pages from PATH.
        assert run("man", "--where", program.name, env=installed.env).stdout.startswith(str(installed.build))
    for page in (installed.build / "share/man").glob("man?/*"):
        assert not run("man", "--warnings=w", "--local-file", page).stderr
    page = " ".join(run("man", "kernlap-cpu", "linattn", env=installed.env).stdout.split())
    assert "--seed N for the inputs; default 1" in page


def test_the_tarballs_tools_take_only_glibc_from_the_host_and_each_library_has_its_licence(packages):
    tree = packages / "tarball"
    used = set()
    for program in {path.stem for path in (PROJECT / "tools").glob("*.c")} - {"run-shard"} | {
        "kernlap-serving"
    }:
        for name, path in re.findall(r"(\S+) => (\S+)", run("ldd", tree / "bin" / program).stdout):
            assert path.startswith(str(tree)) != bool(GLIBC.match(name)), (program, path)
            used.add(name)
    bundled = {path.name for path in (tree / "lib/kernlap").iterdir()}
    assert bundled == {name for name in used if not GLIBC.match(name)}
    notices = tree / "share/doc/kernlap/bundled"
    package_of = dict(line.split()[:2] for line in (notices / "sources").read_text().splitlines())
    assert all((notices / f"{package_of[name]}.copyright").exists() for name in bundled)


def test_the_package_requires_the_tools_libraries_only_and_satisfies_lintian(packages):
    depends, recommends = (
        run("dpkg-deb", "--field", packages / "kernlap.deb", field).stdout
        for field in ("Depends", "Recommends")
    )
    assert "libgit2" in depends and "mpi" not in depends and "libopenmpi" in recommends
    run("lintian", "--fail-on", "error,warning", packages / "kernlap.deb")


def test_kernlap_takes_a_script_to_a_night_and_a_diff(installed):
    project = Project(installed, {"bench.sh": REPORT % 10})
    project.kernlap("init", "--", "bash", "bench.sh")
    assert project.judge("run").verdicts == {"bench": "new"}
    project.write({"bench.sh": REPORT % 12})
    assert project.judge("diff", status=1).verdicts == {"bench": "slower"}
