"""--load and --save."""

import math
import resource

import pytest
from kernel_programs import read_npy, run, write_npy

SHAPE = (1, 6, 2, 3)


@pytest.fixture
def linattn(build, tmp_path):
    def run_variant(variant, *arguments, **options):
        program = build / "bin/kernlap-cpu"
        return run(program, tmp_path, "linattn", "--variant", variant, *arguments, **options)

    return run_variant


@pytest.fixture
def generate(linattn, tmp_path):
    def generate_into(variant, folder="in", *arguments):
        assert linattn(variant, "--shape", "B1_T6_H2_D3", "--save", folder, *arguments).status == 0
        return tmp_path / folder

    return generate_into


def names_in(folder):
    return {path.stem for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("variant", "inputs", "outputs"),
    [
        ("retention", "q k v do", "o dq dk dv"),
        ("simple_gla", "q k v g do", "o dq dk dv dg"),
        ("delta_rule", "q k v beta do", "o dq dk dv dbeta"),
        ("kda", "q k v g beta do", "o dq dk dv dg dbeta"),
        ("kda_fused", "q k v g beta a_log bias", "o"),
        ("kda_varlen", "q k v g beta a_log bias lengths", "o"),
    ],
)
def test_saved_inputs_load_and_give_the_same_outputs(linattn, generate, tmp_path, variant, inputs, outputs):
    first, second = generate(variant), tmp_path / "new/folder"
    ran = linattn(variant, "--load", first, "--save", second)
    assert (ran.status, ran.lines) == (0, [])
    assert names_in(first) == {*inputs.split(), *outputs.split()}
    assert names_in(second) == set(outputs.split())
    for name in outputs.split():
        shape, values = read_npy(second / f"{name}.npy")
        assert (shape, values) == read_npy(first / f"{name}.npy")
        assert shape == (SHAPE if name == "o" else read_npy(first / f"{name[1:]}.npy")[0])


def test_without_do_there_is_no_backward(linattn, generate, tmp_path):
    (generate("kda") / "do.npy").unlink()
    assert linattn("kda", "--load", "in", "--save", "out").status == 0
    assert names_in(tmp_path / "out") == {"o"}


def test_the_seed_fixes_the_inputs(generate):
    folders = [generate("kda", "a"), generate("kda", "b"), generate("kda", "c", "--seed", 2)]
    first, again, other = (read_npy(folder / "q.npy") for folder in folders)
    assert first == again != other


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def rows_of(folder, name, head):
    _, _, heads, dim = SHAPE
    values = read_npy(folder / f"{name}.npy")[1]
    return [values[start : start + dim] for start in range(head * dim, len(values), heads * dim)]


def test_retention_is_attention_with_a_decay_for_each_head(generate):
    folder = generate("retention")
    for head in range(2):
        q, k, v, o = (rows_of(folder, name, head) for name in "qkvo")
        for t in range(6):
            weights = [dot(q[t], k[s]) * (1 - 2 ** (-5 - head)) ** (t - s) / 3**0.5 for s in range(t + 1)]
            assert o[t] == pytest.approx([dot(weights, c) for c in zip(*v[: t + 1], strict=True)], abs=1e-5)


def test_kda_varlen_is_kda_on_prepared_inputs_one_sequence_at_a_time(linattn, generate, tmp_path):
    raw = generate("kda_varlen")
    write_npy(raw / "lengths.npy", [2], [3, 3], "<i4")
    prepared = tmp_path / "prepared"
    prepared.mkdir()
    q, k, v, g, beta, a_log, bias = (
        read_npy(raw / f"{name}.npy")[1] for name in ("q", "k", "v", "g", "beta", "a_log", "bias")
    )

    def unit(values):
        squares = [dot(values[i : i + 3], values[i : i + 3]) for i in range(0, len(values), 3)]
        return [x / math.sqrt(squares[i // 3] + 1e-6) for i, x in enumerate(values)]

    g = [-5 * sigmoid(math.exp(a_log[i // 3 % 2]) * (x + bias[i % 6])) for i, x in enumerate(g)]
    for name, values in {"q": unit(q), "k": unit(k), "v": v, "g": g}.items():
        write_npy(prepared / f"{name}.npy", (2, 3, 2, 3), values)
    write_npy(prepared / "beta.npy", (2, 3, 2), map(sigmoid, beta))
    assert linattn("kda_varlen", "--load", raw, "--save", raw).status == 0
    assert linattn("kda", "--load", prepared, "--save", prepared).status == 0
    assert read_npy(raw / "o.npy")[1] == pytest.approx(read_npy(prepared / "o.npy")[1], abs=1e-6)


@pytest.mark.parametrize(
    ("variant", "name", "contents", "cause"),
    [
        ("kda", "q", None, "cannot read: No such file"),
        ("kda", "beta", None, "cannot read: No such file"),
        ("kda", "q", ((6, 6), [0] * 36), "has shape (6, 6), but must have (B, T, H, D)"),
        ("kda", "q", ((1, 0, 2, 3), []), "has shape (1, 0, 2, 3): every size must be 1 or more"),
        ("kda", "k", (SHAPE, [0] * 36, "<f8"), "the elements are '<f8'"),
        ("kda", "v", (SHAPE, [0] * 35), "holds 140 bytes"),
        ("kda", "g", ((1, 6, 2), [0] * 12), "has shape (1, 6, 2), but must have (1, 6, 2, 3)"),
        ("kda", "do", (SHAPE, [0] * 35 + [math.nan]), "do[0,5,1,2] is not finite"),
        ("kda_fused", "do", (SHAPE, [0] * 36), "asks for a backward"),
        ("kda_varlen", "lengths", ((2,), [2, 3], "<i4"), "the lengths add up to 5, but q has 6"),
        ("kda_varlen", "lengths", ((2,), [7, -1], "<i4"), "lengths[1] is -1"),
        ("kda_varlen", "lengths", ((1, 1), [6], "<i4"), "has shape (1, 1)"),
        ("kda_varlen", "lengths", ((1,), [6]), "the elements are '<f4', but must be int32"),
    ],
)
def test_a_bad_input_is_status_2_and_named(linattn, generate, tmp_path, variant, name, contents, cause):
    path = generate(variant) / f"{name}.npy"
    if contents:
        write_npy(path, *contents)
    else:
        path.unlink()
    ran = linattn(variant, "--load", "in", "--save", "out")
    assert ran.status == 2 and f"in/{name}.npy: {cause}" in ran.err
    assert not (tmp_path / "out").exists()


def test_a_failed_save_is_status_3_and_leaves_no_part_of_a_file(linattn, generate, tmp_path):
    generate("kda")
    ran = linattn("kda", "--load", "in", "--save", "in/q.npy/out")
    assert ran.status == 3 and "in/q.npy/out: cannot make the folder" in ran.err

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150, 150))

    ran = linattn("kda", "--load", "in", "--save", "out", preexec_fn=limit_file_size)
    assert ran.status == 3 and "out/o.npy: cannot write" in ran.err
    assert not names_in(tmp_path / "out")
