"""Which GPU programs make builds, and the judgement of their compiled code. No vendor's compiler is run."""

import os
import subprocess

import pytest
from kernel_programs import PROJECT


def plan_of(tmp_path, *arguments):
    """What make would do."""
    inherited = ("MAKE", "MFLAGS", "GPU_BACKENDS")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
    command = ["make", "-n", f"BUILD={tmp_path}", "NVCC=the-nvcc", "HIPCC=the-hipcc", *arguments]
    return subprocess.check_output(command, cwd=PROJECT, env=environment, text=True)


def test_make_builds_where_it_has_a_compiler_and_says_so(tmp_path):
    plan = plan_of(tmp_path, "HIPCC=", "CUDA_ARCHS=90a 100")
    assert "the-nvcc -gencode=arch=compute_90a,code=sm_90a" in plan and "--offload-arch" not in plan
    assert "kernlap-cuda  built for sm_90a sm_100" in plan and "kernlap-hip   not built: no hipcc" in plan


@pytest.mark.parametrize("goal", ["demo", "test", "SANITIZE=1", "GPU_BACKENDS=none"])
def test_these_call_no_vendors_compiler(tmp_path, goal):
    plan = plan_of(tmp_path, goal)
    assert "kernlap-cpu" in plan and "the-nvcc" not in plan and "the-hipcc" not in plan


def test_gpu_check_builds_one_program_and_needs_no_library(tmp_path):
    plan = plan_of(tmp_path, "gpu-check")
    checks = plan.partition(f"gpu-check {tmp_path}/bin/kernlap-cuda ")[2].split()
    assert {f"kernels/{name}/gpu/checks" for name in ("linattn", "gemm", "latency", "bandwidth")} <= {*checks}
    assert not [
        word for word in ("the-hipcc", "jansson", "yaml", "git2", "curl", "lib/model") if word in plan
    ]


CUDA_LOG = """ptxas info    : Compiling entry function '{name}' for '{arch}'
ptxas info    : Function properties for {name}
    0 bytes stack frame, {spill} bytes spill stores, 0 bytes spill loads
ptxas info    : Used 40 registers, used 1 barriers
"""
HIP_METADATA = """    .name:           {name}
    .private_segment_fixed_size: 0
    .sgpr_spill_count: {spill}
    .vgpr_count:     40
    .vgpr_spill_count: 0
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
        "hip/k-hip-amdgcn-amd-amdhsa-gfx90a.s": [
            f"{name}:\n" + "\tv_mfma_f32 a\n" * has for name, has, _ in kernels
        ]
        + [HIP_METADATA.format(name=name, spill=count) for name, _, count in kernels],
    } | {f"{backend}/k.d": ["kernels/device/gpu/tile.cuh" * uses_tiles] for backend in ("cuda", "hip")}
    for name, parts in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(parts))
    script = PROJECT / "kernels/scripts/inspect-gpu-code"
    done = subprocess.run([script, folder, arch, *sources], capture_output=True, text=True)
    return done.returncode, done.stdout


@pytest.mark.parametrize("arch", ["sm_80", "gfx90a"])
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
