"""How suites resolve into units, and how bad ones are refused."""

import json

import pytest
from workspace import units_of

GOOD = "command: ./bench\nvariants: [gemm, softmax]\n"
PLATFORMS = "h100: {runs-on: [gpu, h100], vars: {backend: cuda}, env: {A: file, B: file}}\ncpu:\n"


def test_the_smallest_suite_runs_locally_with_defaults(work):
    plan = work.plan(GOOD)
    assert [(u["suite"], u["platform"], u["rows"], u["estimate_seconds"]) for u in units_of(plan)] == [
        ("suite", "local", ["gemm"], 600),
        ("suite", "local", ["softmax"], 600),
    ]


def test_the_later_layer_wins_and_env_and_axes_merge(work):
    work.write("platforms.yml", PLATFORMS)
    suite = """
command: ["run-${backend}", "${variant}/${n}/${dtype}", "$${kept}"]
estimate: 1m
retries: 1
axes: {n: [1], dtype: [bf16]}
env: {B: suite, C: suite, D: suite, E: "${variant}"}
platforms:
  h100: {estimate: 2m, timeout: 9m, env: {C: platform, D: platform}}
variants:
  - name: kda
    estimate: 3m
    axes: {n: [2]}
    platforms:
      h100: {estimate: 4m, env: {D: own}, threshold: 5%, revision: 2}
"""
    (unit,) = units_of(work.plan(suite))
    assert unit["command"] == {"argv": ["run-cuda", "kda/2/bf16", "${kept}"]}
    assert (unit["estimate_seconds"], unit["timeout_seconds"], unit["retries"]) == (240, 540, 1)
    assert (unit["threshold"], unit["revision"]) == (0.05, "2")
    assert [unit["env"][name] for name in "ABCDE"] == ["file", "suite", "platform", "own", "kda"]


def test_a_variants_list_of_platforms_confines_it_but_a_map_does_not(work):
    work.write("platforms.yml", PLATFORMS)
    variants = [{"name": "a", "platforms": ["h100"]}, {"name": "b", "platforms": {"cpu": {"estimate": "1s"}}}]
    plan = work.plan({"command": "x", "platforms": ["h100", "cpu"], "variants": variants})
    assert [(u["platform"], u["variant"]) for u in units_of(plan)] == [
        ("cpu", "b"),
        ("h100", "a"),
        ("h100", "b"),
    ]


def test_values_stay_as_typed_and_are_substituted_once(work):
    plan = work.plan("command: [x, '${v}']\nvariants: [a]\naxes:\n  v: [010, 1.50, no, '${variant}']\n")
    assert sorted(u["command"]["argv"][1] for u in units_of(plan)) == ["${variant}", "010", "1.50", "no"]


@pytest.mark.parametrize("word", ["false", "no", "Off"])
def test_a_variant_can_undo_the_suites_skip(work, word):
    plan = work.plan(f"command: x\nskip: later\nvariants: [a, {{name: b, skip: {word}}}]\n")
    assert {u["variant"]: u.get("skip") for u in units_of(plan)} == {"a": "later", "b": None}


def test_anchors_and_merges_are_followed(work):
    plan = work.plan("command: x\nvariants:\n- &a {name: a, estimate: 7s, retries: 2}\n- {<<: *a, name: b}\n")
    assert [(u["variant"], u["estimate_seconds"]) for u in units_of(plan)] == [("a", 7), ("b", 7)]


def test_filters_and_axis_overrides_select(work):
    variants = [{"name": "a", "tags": ["pr"]}, {"name": "b", "tags": ["pr", "slow"]}, "c"]
    suite = {"command": "x", "axes": {"n": [1, 2]}, "variants": variants}
    plan = work.plan(suite, "--tags", "pr", "--variants", "b, c", "--axis", "n=128,64")
    assert [(u["variant"], u["params"]) for u in units_of(plan)] == [("b", {"n": "64"}), ("b", {"n": "128"})]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_suite_saved_on_windows_is_read(work, encoding):
    (work / "w.yml").write_bytes(GOOD.replace("\n", "\r\n").encode(encoding))
    rows = json.loads(work.tool("expand-expected", "w.yml", "--format", "json").out)["rows"]
    assert [row["row"] for row in rows] == ["gemm", "softmax"]


BOMB = "".join(f"  k{i}: &k{i} [{', '.join([f'*k{i - 1}' if i else 'x'] * 9)}]\n" for i in range(12))
BAD_SUITES = [
    (GOOD + "estimat: 5m\n", 'bad.yml:3:1: unknown key "estimat"; did you mean "estimate"?'),
    (GOOD + "timeout: 90\n", 'bad.yml:3:10: "timeout": the duration "90" needs a unit'),
    (GOOD + "estimate: 0s\n", "bad.yml:3:11"),
    (GOOD + "retries: -1\n", 'bad.yml:3:10: "retries"'),
    (GOOD + "threshold: 0.03\n", "such as 3%"),
    (GOOD + "metrics: {time: 3}\n", 'bad.yml:3:17: "time"'),
    (GOOD + "competitors: [torch]\n", "a map from a param to its values"),
    (GOOD + "competitors: {line: [torch]}\nmin-speedup: 95%\n", "a number above 0"),
    (GOOD + "min-speedup: 1\n", 'bad.yml:3:14: "min-speedup" needs "competitors"'),
    (GOOD + "env: {KERNLAP_BUILD: 1}\n", "is set by kernlap"),
    ("command: x\nvariants: [{name: a, renamed-from: b}, b]\n", '"b" is also a variant\'s name'),
    (GOOD + "skip: true\n", "the reason for skipping"),
    (GOOD + "skip: Yes\n", "must be the reason"),
    (GOOD + "rows: ['${varient}']\n", 'bad.yml:3:8: unknown name ${varient}; did you mean "variant"?'),
    (GOOD + "env: {A: '${b'}\n", "is not closed"),
    (GOOD + "rows: [gemm, '${variant}']\n", 'the row "gemm" is named twice'),
    (GOOD + "rows: [${variant}]\n", "put quotes round"),
    (GOOD + "axes: {n: []}\n", '"n" must be one value'),
    (GOOD + "axes: {n: [1, 1]}\n", '"1" is in "n" twice'),
    (GOOD + "axes: {batch-size: [1]}\n", "becomes an environment variable"),
    (GOOD + "axes: {variant: [1]}\n", "is set by kernlap"),
    (GOOD + "axes: {n: [1]}\nenv: {n: 2}\n", "bad.yml:4:7"),
    (GOOD + "axes:\n" + "".join(f"  a{i}: [0, 1]\n" for i in range(70)), "more than 200000 units"),
    (GOOD + "command: again\n", 'bad.yml:3:1: "command" is given twice; it is also on line 1'),
    (GOOD + "runs-on: gpu\n", "belongs to a platform in platforms.yml"),
    (GOOD + "platforms: [h100]\n", 'bad.yml:3:13: platform "h100" needs an entry in platforms.yml'),
    (GOOD + "setup: ['${variant}']\n", "unknown name ${variant}"),
    (GOOD + "---\n" + GOOD, "bad.yml:4:1: a second document"),
    (GOOD + "env:\n\tA: b\n", "indent with spaces"),
    (GOOD + "env: *nowhere\n", "names no anchor"),
    (GOOD + "env:\n" + BOMB, "more than 2000000 values"),
    (GOOD + "# \0\n", "bad.yml:3: control characters"),
    ("command: x\nvariants: [kda, kda]\n", 'bad.yml:2:17: "kda" is in "variants" twice'),
    ("command: x\nvariants: []\n", '"variants" must be a list'),
    ("command: x\nvariants: [{estimate: 1m}]\n", 'a map with a "name"'),
    ("command: x\nvariants: [{name: a, setup: y}]\n", "at the top of a suite"),
    ("command: x\nvariants: [{name: a, platforms: [h100]}]\n", '"h100" is not among'),
    ("command: x\n", 'has no "variants"'),
    ("variants: [a]\n", 'bad.yml:1:12: variant "a" has no "command"'),
    ("variants: " + "[" * 100000, "nested more than 32 deep"),
    ("- a\n", "expected a map"),
    ("# nothing\n", "bad.yml:1: the file is empty"),
]


@pytest.mark.parametrize(("text", "message"), BAD_SUITES, ids=[message for _, message in BAD_SUITES])
def test_a_bad_suite_is_refused_with_its_place_and_cause(work, text, message):
    ran = work.tool("compute-matrix", work.write("bad.yml", text), "--out", "plan.json", status=2)
    assert message in ran.err
    assert not ran.out and not (work / "plan.json").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("h100: {job-limit: 6}\n", "platforms.yml:1:19"),
        ("h100: {reserve: 7h}\n", "leaves nothing"),
        ("h100: {runs_on: x}\n", 'did you mean "runs-on"?'),
        ("h200:\n", 'suite.yml:3:13: platform "h100" is not in platforms.yml'),
        ("h100:\n container:\n  image: x\n" + BOMB, "more than 2000000 values"),
        ("h100: {container: {image: x, option: y}}\n", '1:30: unknown key "option" in "container"; did you'),
        ("h100: {container: {image: x, volumes: /a}}\n", '"volumes" must be a list'),
        ("h100: {container: {options: y}}\n", 'a map with an "image"'),
        (
            "h100:\n container:\n  image: x\n  credentials:\n   password: ${{ secrets.X }}\n",
            "5:14: GitHub would not",
        ),
        ("h100: {job-limit: 121h}\n", "every job after 5 days"),
        ("h100: {runs-on: [ubuntu-24.04-arm], job-limit: 361m}\n", "its own runners after 6h"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_platforms_file_is_refused(work, text, message):
    work.write("platforms.yml", text)
    work.write("suite.yml", GOOD + "platforms: [h100]\n")
    assert message in work.tool("compute-matrix", "suite.yml", "--out", "plan.json", status=2).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--variants", "gemm,sofmax"], '"sofmax" matches nothing; did you mean "softmax"?'),
        (["--platform", "h100"], '--platform "h100" matches nothing'),
        (["--tags", "pr"], '--tags "pr" matches nothing'),
        (["--axis", "n=1"], '--axis "n" matches nothing'),
        (["--axis", "n"], "NAME=A,B"),
        (["--max-shards", "0"], "--max-shards"),
        (["--job-limit", "6"], "--job-limit"),
        (["--max-shard", "2"], 'did you mean "--max-shards"?'),
        (["--store"], "--store needs a value"),
        (["suite.yml"], 'the suite "suite" is also in suite.yml'),
        (["--out", "./suite.yml"], "would overwrite the suite"),
        (["--only-lacking"], "needs --store"),
        (["absent.yml"], "absent.yml: cannot read"),
    ],
)
def test_bad_options_are_refused(work, options, message):
    ran = work.tool("compute-matrix", work.write("suite.yml", GOOD), "--out", "plan.json", *options, status=2)
    assert message in ran.err
