"""Which GPU programs make builds, and the judgement of their compiled code. No vendor's compiler is run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from kernel_programs import PROJECT

MAKE = shutil.which("make")
TOOL = """#!/bin/sh
name=${0##*/} codes=${CODES:-sm_80 sm_90 sm_100 gfx950}
echo "$name $*" >>"$CALLS"
case "$name $*" in
nvidia-smi*) printf '%s\\n' $PRESENT ;;
"nvcc -E "*) exit 1 ;;
*--list-gpu-code) echo "$codes" ;;
*--version) printenv "${name}_VERSION" ;;
*-fsyntax-only*) case $codes in *"${1#*=}"*) exit 0 ;; *) exit 1 ;; esac ;;
esac
while [ $# -gt 1 ]; do
    case $1 in
    -MF) rule=$2 ;;
    -c) [ "$2" != "$BROKEN" ] && echo "object: $2" >"$rule" || exit 1 ;;
    -o) : >"$2" ;;
    esac
    shift
done
"""


def clean_environment():
    inherited = (
        "MAKE",
        "MFLAGS",
        "GPU_BACKENDS",
        "CC",
        "CFLAGS",
        "CPATH",
        "CUDA_ARCHS",
        "HIP_ARCHS",
        "SANITIZE",
    )
    return {name: value for name, value in os.environ.items() if not name.startswith(inherited)}


def plan_of(tmp_path, *arguments):
    """What make would do."""
    tools = ["NVCC=the-nvcc", "HIPCC=the-hipcc", "CUDA_ARCHS=90", "HIP_ARCHS=gfx950"]
    command = [MAKE, "-n", f"BUILD={tmp_path}", *tools, *arguments]
    return subprocess.check_output(command, cwd=PROJECT, env=clean_environment(), text=True)


def test_make_builds_where_it_has_a_compiler_and_says_so(tmp_path):
    plan = plan_of(tmp_path, "HIPCC=", "CUDA_ARCHS=90a 100")
    assert "the-nvcc -gencode=arch=compute_90a,code=sm_90a" in plan and "--offload-arch" not in plan
    assert "kernlap-cuda  built for sm_90a sm_100" in plan and "kernlap-hip   not built: no hipcc" in plan


@pytest.mark.parametrize("goal", ["demo", "test", "SANITIZE=1", "GPU_BACKENDS=none"])
def test_these_call_no_vendors_compiler(tmp_path, goal):
    plan = plan_of(tmp_path, goal)
    assert "kernlap-cpu" in plan and "the-nvcc" not in plan and "the-hipcc" not in plan


@pytest.fixture
def host(tmp_path):
    """Compilers that log their calls and write empty files, and an nvidia-smi that sees $PRESENT."""
    tools = tmp_path / "toolkit/bin"
    tools.mkdir(parents=True)
    (tmp_path / "toolkit/include").mkdir()
    for name in ("nvcc", "hipcc", "cc", "ar", "nvidia-smi", "make"):
        (tools / name).write_text(TOOL)
        (tools / name).chmod(0o755)

    class Host:
        folder = tmp_path
        env = clean_environment() | {
            "NVCC": f"{tools}/nvcc",
            "HIPCC": f"{tools}/hipcc",
            "CALLS": tmp_path / "calls",
        }
        env |= {"PATH": f"{tools}:{env['PATH']}", "KERNLAP_PYTHON": "false"}

        def run(self, *command, status=0, **env):
            (tmp_path / "calls").write_text("")
            done = subprocess.run(command, cwd=PROJECT, env=self.env | env, capture_output=True, text=True)
            assert done.returncode == status, done.stderr
            self.calls = [line.split() for line in (tmp_path / "calls").read_text().splitlines()]
            return (done.stdout + done.stderr).strip()

        def ask(self, *question, **env):
            return self.run("kernels/scripts/gpu-toolkit", *question, **env)

        def build(self, *what, backend="cuda", **options):
            return self.run("kernels/scripts/build-gpu", backend, tmp_path / "out", *what, **options)

        def install(self, folder, *files):
            for name in files:
                (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / folder / name).touch()

    return Host()


def test_the_hosts_own_cards_come_first_and_then_the_shipped_platforms(host):
    assert host.ask("cuda", "architectures", PRESENT="10.0 8.6 7.5 10.0") == "86 100"
    assert host.ask("cuda", "architectures") == "90 100"
    assert host.ask("cuda", "architectures", CODES="sm_80 sm_90") == "90"
    assert host.ask("hip", "architectures") == "gfx950"


def test_a_hipcc_that_is_too_old_for_the_shipped_platform_is_left_out(host):
    plan = host.run(MAKE, "-n", f"BUILD={host.folder}", "NVCC=", "backends", CODES="gfx90a")
    assert "kernlap-hip   not built: there is no GPU, and hipcc is too old" in plan
    assert "cannot compile for those of matrix/platforms.yml" in host.build(
        "benchmarks", backend="hip", status=2, CODES="gfx90a"
    )


def test_one_make_asks_for_the_cards_once(host):
    plan = host.run(
        MAKE, "-n", f"BUILD={host.folder}", "HIPCC=", host.folder / "bin/kernlap-cuda", PRESENT="9.0"
    )
    assert "code=sm_90 -gencode=arch=compute_90,code=compute_90" in plan
    assert [call[0] for call in host.calls].count("nvidia-smi") == 1


def test_the_actions_cache_tells_cards_and_toolkits_apart(host):
    script = (PROJECT / ".github/scripts/find-tools").read_text()
    function = re.search(r"^fingerprint\(\) \{.*?^\}", script, re.M | re.S)[0]
    hosts = [{}, {}, {"PRESENT": "9.0"}, {"PRESENT": "10.0"}, {"HIP_ARCHS": "gfx942"}, {"hipcc_VERSION": "7"}]
    keys = [host.run("bash", "-c", f"source_folder=$PWD; {function}; fingerprint", **env) for env in hosts]
    assert keys[0] == keys[1] and len(set(keys)) == len(hosts) - 1


@pytest.mark.skipif(Path("/usr/include/cublasLt.h").exists(), reason="the system has cuBLAS")
@pytest.mark.parametrize(("wheel", "version"), [("cublas", 12), ("cu13", 13)])
def test_cublas_comes_from_pytorchs_wheel_only_if_the_toolkit_has_none(host, wheel, version):
    host.env |= {"KERNLAP_PYTHON": sys.executable, "PYTHONPATH": host.folder / "site"}
    folder = host.folder / "site/nvidia" / wheel
    host.install(folder, "include/cublasLt.h", f"lib/libcublas.so.{version}", f"lib/libcublasLt.so.{version}")
    assert host.ask("cuda", "include", "cublas") == f"-isystem {folder}/include"
    assert f"-L{folder}/lib -l:libcublasLt.so.{version} -Xlinker -rpath={folder}/lib" in host.ask(
        "cuda", "link", "cublas"
    )
    host.install("toolkit", "include/cublasLt.h")
    assert host.ask("cuda", "include", "cublas") == ""
    assert host.ask("cuda", "link", "cublas").endswith(" -lcublas -lcublasLt")


def compilations(calls):
    """Each source's flags, without those that name files or only warn and align."""
    found = {}
    for call in calls:
        if "-c" in call:
            flags = [
                word for word in call[1:] if word[0] == "-" and not word.startswith(("-W", "-M", "-falign"))
            ]
            found[call[call.index("-c") + 1]] = sorted(flags)
    return found


def libraries(calls):
    return sorted(word for word in calls[-1] if word.startswith("-l"))


@pytest.mark.parametrize("backend", ["cuda", "hip"])
def test_without_make_the_same_sources_are_built_in_the_same_way(host, backend):
    host.install("toolkit/include", "cublasLt.h", "nccl.h", "hipblas/hipblas.h", "rccl/rccl.h")
    built = {}
    for what, program in [("benchmarks", backend), ("collectives", f"collectives-{backend}")]:
        host.build(what, backend=backend)
        assert "make" not in [call[0] for call in host.calls]
        built |= compilations(host.calls)
        linked = libraries(host.calls)
        plan = host.run(MAKE, "-n", f"BUILD={host.folder}", host.folder / f"bin/kernlap-{program}")
        by_make = [shlex.split(line) for line in plan.replace("\\\n", "").splitlines()]
        assert compilations(by_make).items() <= built.items() and len(compilations(by_make)) > 50
        assert set(libraries(by_make)) <= set(linked)
    assert not [source for source in built if "serving" in source]


def test_only_what_changed_is_built_again_and_a_copy_has_only_what_uses_its_macros(host):
    assert "does not compile" in host.build("benchmarks", status=3, BROKEN="kernels/latency/gpu/empty.cu")
    host.build("benchmarks")
    assert list(compilations(host.calls)) == ["kernels/latency/gpu/empty.cu"]
    host.build("copy", "setting-1", "-Dfind_starts=other")
    assert list(compilations(host.calls)) == ["kernels/linattn/gpu/starts.cu"]
    assert (host.folder / "out/setting-1/kernlap-cuda").exists()
    assert "no kernel uses -DMISSPELT=1" in host.build("copy", "setting-2", "-DMISSPELT=1", status=2)
    host.build("copy", "build-1")
    kernels = compilations(host.calls).keys()
    host.build("benchmarks", PRESENT="8.0")
    assert compilations(host.calls).keys() == kernels and len(kernels) > 10


def test_a_limit_on_openmp_does_not_make_the_build_serial(host):
    xargs = host.folder / "toolkit/bin/xargs"
    xargs.write_text('#!/bin/sh\necho "xargs $*" >>"$CALLS"\ncat >/dev/null\n')
    xargs.chmod(0o755)
    host.build("benchmarks", OMP_NUM_THREADS="1")
    (call,) = [call for call in host.calls if call[0] == "xargs"]
    assert int(call[call.index("-P") + 1]) == len(os.sched_getaffinity(0))


def test_the_models_are_packed_without_make_too(host, build):
    host.build("models")
    assert (host.folder / "out/kernlap-models").read_text() == (build / "bin/kernlap-models").read_text()


CUDA_LOG = """ptxas info    : Compiling entry function '{name}' for '{arch}'
ptxas info    : Function properties for {name}
    0 bytes stack frame, {spill} bytes spill stores, 0 bytes spill loads
ptxas info    : Used 40 registers, used 1 barriers
"""
HIP_METADATA = """    .name:           {name}
    .private_segment_fixed_size: 0
    .sgpr_spill_count: 7
    .vgpr_count:     40
    .vgpr_spill_count: {spill}
    .wavefront_size: 64
"""


def inspect(folder, arch, multiplies=True, spill=0, uses_tiles=True, sources=("k.cu",)):
    """k.cu has the kernels `first`, which is as it should be, and `second`, which is as the arguments say."""
    kernels = [("first", True, 0), ("second", multiplies, spill)]
    files = {
        "cuda/k.compute_80.ptx": [
            f".entry {name}(\n" + "mma.sync.aligned;\n" * has for name, has, _ in kernels
        ],
        "cuda/k.log": [CUDA_LOG.format(name=name, arch="sm_80", spill=count) for name, _, count in kernels]
        + [CUDA_LOG.format(name="first", arch="sm_90a", spill=8)],
        "hip/k.gfx950.s": [f"{name}:\n" + "\tv_mfma_f32 a\n" * has for name, has, _ in kernels]
        + [HIP_METADATA.format(name=name, spill=count) for name, _, count in kernels],
    } | {f"{backend}/k.d": ["kernels/device/gpu/tile.cuh" * uses_tiles] for backend in ("cuda", "hip")}
    for name, parts in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(parts))
    script = PROJECT / "kernels/scripts/inspect-gpu-code"
    done = subprocess.run([script, folder, arch, *sources], capture_output=True, text=True)
    return done.returncode, done.stdout


@pytest.mark.parametrize("arch", ["sm_80", "gfx950"])
@pytest.mark.parametrize(
    ("code", "status", "verdict"),
    [
        ({}, 0, "2 kernels, 2 on tensor cores, no spills, at most 40 registers"),
        ({"multiplies": False, "uses_tiles": False}, 0, "2 kernels, 1 on tensor cores"),
        ({"multiplies": False}, 1, "k.cu: second has no tensor-core instruction"),
        ({"spill": 4}, 1, "k.cu: second spills registers"),
        ({"sources": ("k.cu", "absent.cu")}, 1, "absent.cu: no compiled kernel was found"),
    ],
)
def test_compiled_code_is_judged_kernel_by_kernel(tmp_path, arch, code, status, verdict):
    found_status, output = inspect(tmp_path, arch, **code)
    assert found_status == status and verdict in output and "first" not in output
