"""The ragged sort's results, on the CPU and under the emulator, and its command line."""

import math
import re

import pytest
from kernel_programs import read_npy, run, write_npy

PROGRAMS = {"cpu": "bin/kernlap-cpu", "32": "tests/emulated-gpu-32", "64": "tests/emulated-gpu-64"}


@pytest.fixture(params=PROGRAMS)
def ragged(request, build, tmp_path):
    def run_ragged(options):
        threads = ("--threads", 3) if request.param == "cpu" else ()
        return run(build / PROGRAMS[request.param], tmp_path, "ragged-sort", *threads, *options.split())

    run_ragged.rows_per_budget = 8 if request.param == "cpu" else 7
    return run_ragged


@pytest.fixture
def on_cpu(build, tmp_path):
    return lambda options: run(build / "bin/kernlap-cpu", tmp_path, "ragged-sort", *options.split())


@pytest.mark.parametrize(
    ("options", "reached"),
    [
        ("--shape T1_H8_E1_K1", "1 rows kept, 0 dropped, 0 of padding"),
        ("--shape T5_H2072_E4_K3", "15 rows kept"),  # several stretches, and a ragged last one
        ("--shape T70_H24_E8_K2 --shard 1/2", r"0 dropped, [1-9]\d* of padding"),
        ("--shape T40_H8_E16_K4 --routing gaps", "8 of its 16 experts are empty"),
        (
            "--shape T64_H8_E16_K2 --routing skewed --shard 0/4 --capacity 110%",
            r"36 rows kept, [1-9]\d dropped",
        ),
        ("--shape T9_H8_E8_K2 --routing collapsed --capacity 50%", "9 dropped.* 6 of its 8 .* fullest has 9"),
        ("--shape T9_H8_E8_K2 --routing collapsed --shard 1/2", "0 rows kept, 0 dropped, 18 of padding"),
        ("--shape T3_H8_E64_K64 --routing skewed", "192 rows kept"),
    ],
)
def test_every_budget_is_right_and_identical(ragged, options, reached):
    ran = ragged(f"--check {options} --budget all,1/2/half/1")
    assert (ran.status, ran.err) == (0, ""), ran.out
    assert re.search(reached, ran.out.splitlines()[0])
    assert len(re.findall(" ok: error |^memcpy .* skipped: ", ran.out, re.M)) == 2 * ragged.rows_per_budget


@pytest.mark.parametrize("isa", ["avx512", "avx2", "portable"])
@pytest.mark.parametrize(
    "options",
    [
        "--shape T2000_H37_E8_K3 --shard 1/2 --budget all,1",  # several tasks; rows end within a line
        "--shape T129_H16384_E2_K1 --phase dispatch,combine --budget all --gather-mebibytes 1",  # streamed
    ],
)
def test_every_instruction_set_is_right(on_cpu, tmp_path, isa, options):
    ran = on_cpu(f"--threads 3 --isa {isa} {options} --save out")
    if "this CPU does not have" in ran.err:
        pytest.skip(ran.err)
    assert ran.status == 0 and " ok: error" in ran.out


def write_example(folder, ids=(2, 0, 1, 2, 0, 3), z=(1, 2, 4, 8, 16, 32)):
    """Three tokens with two slots each. Every row has one value throughout."""
    folder.mkdir()
    write_npy(folder / "ids.npy", (3, 2), ids, "<i4")
    write_npy(folder / "w.npy", (3, 2), [1, 2, 3, 4, 5, 6])
    for name, values in {"x": (10, 11, 12), "dout": (1, 2, 4), "z": z, "dy": z}.items():
        write_npy(folder / f"{name}.npy", (len(values), 8), [value for value in values for _ in range(8)])


NAN = math.nan


@pytest.mark.parametrize(
    ("options", "z", "y", "out", "dz", "dx"),
    [
        # The stable order of the slots is 1 4 2 0 3 5.
        (
            "",
            [1, 2, 4, 8, 16, 32],
            [10, 12, 11, 10, 11, 12],
            [10, 76, 202],
            [2, 20, 6, 1, 8, 24],
            [9, 20, 34],
        ),
        ("--shard 0/2", [1, 2, 4, NAN, NAN, NAN], [10, 12, 11], [2, 12, 10], [2, 20, 6], [1, 4, 2]),
        ("--shard 1/2", [8, 16, 32, NAN, NAN, NAN], [10, 11, 12], [8, 64, 192], [1, 8, 24], [8, 16, 32]),
        ("--shard 1/2 --capacity 60%", [8, 16], [10, 11], [8, 64, 0], [1, 8], [8, 16, 0]),
    ],
)
def test_a_worked_example(ragged, tmp_path, options, z, y, out, dz, dx):
    write_example(tmp_path / "in", z=z)
    ran = ragged(f"--shape T3_H8_E4_K2 --half --load in --save out {options}")
    assert ran.status == 0, ran
    saved = {path.stem: read_npy(path)[1][::8] for path in (tmp_path / "out").iterdir()}
    written = {name: [value for value in rows if not math.isnan(value)] for name, rows in saved.items()}
    assert written == {"y": y, "out": out, "dz": dz, "dx": dx}


def test_saved_inputs_have_nan_padding_and_give_the_same_bits_at_any_budget(ragged, tmp_path):
    shape = "--shape T33_H16_E8_K4 --shard 0/2"
    assert ragged(f"{shape} --budget all --save all").status == 0
    assert math.isnan(read_npy(tmp_path / "all/z.npy")[1][-1])
    assert ragged(f"{shape} --budget 1 --load all --save one").status == 0
    for name in ("y", "out", "dz", "dx"):
        assert (tmp_path / f"one/{name}.npy").read_bytes() == (tmp_path / f"all/{name}.npy").read_bytes()


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ({"ids": (2, 0, 1, 4, 0, 3)}, "ids.npy: ids[1,1] is 4, but the experts are 0 to 3"),
        ({"ids": (-1, 0, 1, 2, 0, 3)}, "ids[0,0] is -1"),
        ({"z": (1, 2, 4, 8, 16, NAN)}, "z.npy: z[5,0] is not finite"),
        ({"z": (1, 2)}, "z.npy"),
    ],
)
def test_bad_tensors_are_status_2(on_cpu, tmp_path, example, message):
    write_example(tmp_path / "in", **example)
    ran = on_cpu("--shape T3_H8_E4_K2 --load in")
    assert ran.status == 2 and message in ran.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--shape T8_H8_E8", '--shape: "T8_H8_E8" is not like T512_H256_E8_K2: expected "_K"'),
        ("--shape T0_H8_E8_K1", "--shape"),
        ("--shape T8_H8_E8_K2_", "--shape"),
        ("--shape T8_H8_E2_K3", "a token cannot choose 3 of 2 experts"),
        ("--shape T16777216_H8_E8_K2", "T times K is more than"),
        ("--shape T500000_H1048576_E8_K1", "GiB of memory"),
        ("--shard 2/2", "--shard: 2/2: shards count from 0"),
        ("--shard 0/3", "8 experts do not divide into 3 shards"),
        ("--shard 1", "is not like 0/2"),
        ("--capacity 1.25", "--capacity"),
        ("--routing skewd", 'did you mean "skewed"'),
        ("--routing gaps --shape T8_H8_E3_K2", "gaps leaves 1 experts, but a token needs 2"),
        ("--budget 0", '--budget: "0" is not all, half'),
        ("--budget 101%", '"101%" is not'),
        ("--budget 1//1/1", '"" is not'),
        ("--budget half/half", "has 2 amounts"),
        ("--budget all --half", "--half cannot go with --budget"),
        ("--phase dispatc", 'did you mean "dispatch"'),
        ("--confine pin", '--confine: "pin" is unknown'),
        ("--load in", "--load needs --shape"),
    ],
)
def test_bad_usage_is_status_2(on_cpu, options, message):
    ran = on_cpu(options)
    assert (ran.status, ran.out, ran.lines) == (2, "", [])
    assert message in ran.err


def test_a_gpu_needs_rows_of_whole_pieces(build, tmp_path):
    ran = run(build / PROGRAMS["32"], tmp_path, "ragged-sort", "--shape", "T4_H12_E4_K2")
    assert ran.status == 2 and "H is 12, but on a GPU it must be a multiple of 8" in ran.err
