"""No secret leaves the runner, and masking costs no row its name and no failure its cause.

Every secret here holds the word in MARK, which must then be nowhere to be read.
"""

import base64
import gzip
import io
import json
import os
import signal
import tarfile
import urllib.parse

import pytest
from result_samples import google_benchmark, pick, repetition
from workspace import emit, is_running, wait_until

MARK = "madeup"
SECRET = "hf_madeup1111"
TOKEN = {"HF_TOKEN": SECRET}
DOUBTFUL = {"SERVICE_KEY": "madeup-1111"}
AWKWARD = 'madeup "a/b\\c" é😀 50%41+&\'s, madeup'
WAIT = "echo $PPID > keeper; echo $$ > pid; sleep 60"


def readable(data):
    """Unpacked, and without the zeros of UTF-16."""
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).replace(b"\0", b"")


def leaks(work, console=""):
    paths = list((work / "results").rglob("*"))
    found = [
        p.name for p in paths if MARK in p.name or (p.is_file() and MARK.encode() in readable(p.read_bytes()))
    ]
    return found + ["console"] * (MARK in console)


def run(work, command, env=TOKEN, status=0, **suite):
    work.plan({"command": command, "variants": ["a"]} | suite)
    ran = work.run_shard(env=env, status=status)
    assert leaks(work, ran.out + ran.err) == []
    return ran


def kept(work, pattern):
    (path,) = (work / "results").glob(f"*/{pattern}")
    return path


def logged(work, text, env):
    """What becomes of this output."""
    work.write("text", text)
    run(work, "cat text; " + emit(), env)
    return kept(work, "*.log").read_text()


def test_a_whole_night_publishes_no_secret(work):
    named = emit(row=f"gemm --key {SECRET}", params={SECRET: SECRET}, metric=SECRET, device=SECRET)
    loud = 'set -x; : "$HF_TOKEN"'
    variants = [
        {"name": "a", "command": f"{loud}; {emit()}; {named}"},
        {"name": "b", "command": 'echo "out of memory with $HF_TOKEN"; exit 1'},
        {"name": "c", "command": emit(status="failed", reason=f"401 for {SECRET}")},
        {"name": "d", "command": 'echo "$HF_TOKEN" >> "$KERNLAP_RESULTS"'},
        {"name": "e", "command": [SECRET]},
    ]
    env = TOKEN | {"GITHUB_ACTIONS": "true", "RUNNER_NAME": f"box-{SECRET}"}
    run(work, "true", env, 1, variants=variants, setup=loud, health=loud, cleanup=loud + "; false")
    work.upload()
    work.tool("build-dashboard", "--store", "store", "--out", "site")
    published = [work.git("cat-file", "--batch-all-objects", "--batch", errors="replace")]
    published += [path.read_text() for path in (work / "site/data").rglob("*.js")]
    assert not any(MARK in text for text in published)
    reasons = {row["row"]: row.get("reason") for row in work.rows()}
    assert (reasons["b"], reasons["c"]) == ("exit status 1: out of memory with ***", "401 for ***")
    assert "gemm --key ***" in reasons


@pytest.mark.parametrize(
    ("name", "value", "printed"),
    [
        ("PGPASSWORD", "madeup", "madeup"),
        ("db_pass", "madeup1", "madeup1"),
        ("AWS_SECRET_ACCESS_KEY", "/madeup/1+1", "/madeup/1+1"),
        ("GITHUB_TOKEN", "madeup1111", "madeup1111"),
        ("KERNLAP_STORE_TOKEN", " madeup1111\n", "madeup1111"),
        ("SERVICE_KEY", "madeup-1111", "madeup-1111"),
        ("NAMED_LIKE_NOTHING", "madeup7Hq2Zx9Lk4Vb8Nw3", "madeup7Hq2Zx9Lk4Vb8Nw3"),
        ("DEPLOY_KEY", "first-line-of-it\r\n  madeup-second-line\n}\n", "madeup-second-line"),
        ("PIP_INDEX_URL", "https://ci:madeup%401111@index.example/simple", "madeup@1111"),
        ("WEIGHTS", "https://b.example/w?sv=2&sig=madeup1111", "madeup1111"),
        ("CLOUD_CREDENTIALS", '{"id": "madeup7Hq2Zx9Lk4Vb8Nw3"}', "madeup7Hq2Zx9Lk4Vb8Nw3"),
        pytest.param("LONG_TOKEN", "madeup1" * 3000, "madeup1" * 3000, id="long"),
    ],
)
def test_whatever_could_be_a_secret_is_masked_in_the_log(work, name, value, printed):
    assert logged(work, f"{{ sent {printed} }}\n", {name: value}) == "{ sent *** }\n"


def test_each_spelling_of_a_secret_is_masked(work):
    spellings = [
        AWKWARD,
        json.dumps(AWKWARD)[1:-1],
        json.dumps(AWKWARD, ensure_ascii=False)[1:-1].replace("/", "\\/"),
        urllib.parse.quote(AWKWARD),
        urllib.parse.quote_plus(AWKWARD).lower(),
        AWKWARD.replace('"', '""'),
        AWKWARD.replace("'", "'\\''"),
    ]
    encoded = [base64.b64encode(f"{user}:{AWKWARD}".encode()).decode() for user in ("a", "ab", "abc")]
    log = logged(work, "".join(f"<{text}>\n" for text in spellings + encoded), {"MY_SECRET": AWKWARD})
    assert log.startswith("<***>\n" * len(spellings))
    assert all("***" in line and len(line) < 16 for line in log.splitlines())


def test_secrets_that_no_variable_holds_are_known_by_their_shape(work):
    body = "madeup" + "Ab1" * 10
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{body}\n{body}\nmadeup==\n-----END RSA PRIVATE KEY-----"
    cases = {
        "https://ci:madeup/1@host.example/a@b": "https://***@host.example/a@b",
        "https://madeup@host.example": "https://***@host.example",
        "postgres://me:p@madeup@db:5432/x": "postgres://***@db:5432/x",
        "403 for /w.bin?X-Amz-Date=20260101&X-Amz-Signature=madeup&n=1": (
            "403 for /w.bin?X-Amz-Date=20260101&X-Amz-Signature=***&n=1"
        ),
        r'"https:\/\/me:madeup@h\/?a=1\u0026sig=madeup\/1"': r'"https:\/\/***@h\/?a=1\u0026sig=***"',
        f"ghp_{body} \x1b[31mhf_{body[:34]} \\nsk-proj-{body}": "*** \x1b[31m*** \\n***",
        f"Authorization: Bearer {body}": "Authorization: Bearer ***",
        key: "-----BEGIN RSA PRIVATE KEY-----\n***\n***\n***\n-----END RSA PRIVATE KEY-----",
        f"-----BEGIN PRIVATE KEY-----\n{body}\nno memory": "-----BEGIN PRIVATE KEY-----\n***\nno memory",
    }
    assert logged(work, "\n".join(cases), {}) == "\n".join(cases.values())


def test_ordinary_settings_and_words_are_left_alone(work):
    env = {
        "MAX_TOKENS": "16777216",
        "MAX_TOKEN": "4096",
        "TOKENIZER": "meta-llama/Llama-3.1-8B",
        "TOKENIZERS_PARALLELISM": "false",
        "SORT_KEY": "memory",
        "USE_TOKEN": "true",
        "GOOGLE_APPLICATION_CREDENTIALS": str(work / "key.json"),
        "GITHUB_SHA": "4f2a9c1e7b3d5a8f6c0e2b4d9a7c1e3f5b8d0a6c",
    }
    words = [
        "ssh://git@host.example/r http://host.example:8080/a@b docker://ubuntu:22.04@sha256:1f",
        "/v1?max_tokens=4096000&model=llama sk-128x128x64-fp16-split-k hf_BertForMaskedLM",
    ]
    text = "\n".join([*env.values(), *words])
    assert logged(work, text, env) == text


def test_a_doubtful_value_is_masked_in_logs_and_reasons_but_renames_no_row(work):
    env = {"CACHE_KEY": "gemm_fp16", "DB_PASSWORD": "postgres", "PIN": "271828", "X_TOKEN": "planned-row-1"}
    names = ["gemm_fp16", "postgres", "planned-row-1"]
    lines = [emit(row=name, value=271828, params={"n": name}) for name in names]
    lines.append(emit(row="gemm_fp16/2", status="failed", reason="gemm_fp16 postgres 271828 0.271828"))
    command = "; ".join([*lines, 'echo "$CACHE_KEY $DB_PASSWORD $PIN $X_TOKEN"'])
    run(work, command, env, 1, rows=["planned-row-1"], secrets=["PIN"])
    rows = work.rows()
    assert pick(rows[:3], "row", "params", "value") == [(name, {"n": name}, 271828) for name in names]
    assert pick(rows[3:], "row", "reason") == [("gemm_fp16/2", "*** *** *** 0.271828")]
    assert kept(work, "*.log").read_text() == "*** *** *** ***\n"
    assert '"*** *** *** 0.271828"' in kept(work, "0*.jsonl").read_text()


def test_a_declared_variable_is_masked_everywhere(work):
    line = """echo '{"params":{"at":"'$SERVER'","id":'$ID'},"value":0.'$ID'}' >> "$KERNLAP_RESULTS\""""
    run(work, line, {"SERVER": "madeup", "ID": "31415926"}, secrets=["SERVER", "ID"])
    assert pick(work.rows(), "params", "value") == [({"at": "***", "id": "***"}, 0.31415926)]


def test_the_variables_of_both_suites_and_both_sides_are_masked(work):
    command = 'echo "$A_TOKEN $B_TOKEN $SERVER"; ' + emit()
    base = {"env": {"A_TOKEN": "madeup-base-unit"}, "name": "a"}
    work.write(
        "base/suite.yml", {"setup": "env", "command": command, "secrets": ["SERVER"], "variants": [base]}
    )
    head = {"command": command, "env": {"A_TOKEN": "madeup-head"}, "variants": ["a"]}
    work.plan(head, "--paired", "--pairs", 4, "--base-dir", "base")
    sides = ["--base-dir", "base", "--base-env", "B_TOKEN=madeup-left", "--head-env", "B_TOKEN=madeup-right"]
    ran = work.run_shard(*sides, env={"SERVER": "madeup"})
    assert leaks(work, ran.err) == []
    assert {path.read_text() for path in (work / "results").glob("*/*-a.log")} == {"*** *** ***\n"}
    assert "warning: A_TOKEN is masked, but whoever can read the suite or the plan" in ran.err
    assert MARK not in work.run_shard("--head-env", "madeup-line-of-a-key", status=2).err


@pytest.mark.parametrize("suite", [{}, {"format": "rows"}], ids=["one pipe", "two pipes"])
def test_a_secret_may_arrive_in_two_writes(work, suite):
    between = "echo noise >&{1}; " if suite else ""
    halves = "printf hf_mad >&{0}; sleep 0.1; " + between + "sleep 0.1; echo eup1111 >&{0}; "
    line = """{ printf '{"value":1,"device":"hf_mad'; sleep 0.1; echo 'eup1111"}'; } >> "$KERNLAP_RESULTS\""""
    run(work, halves.format(1, 2) + halves.format(2, 1) + line, **suite)
    assert kept(work, "*.log").read_text().replace("noise\n", "") == "***\n***\n"
    assert work.rows()[0]["device"] == "***"


def test_no_cut_leaves_half_a_secret(work):
    flood = f"head -c {(32 << 20) - 10} /dev/zero; echo $HF_TOKEN; head -c 2000000 /dev/zero"
    variants = [
        {"name": "gap", "command": f"{flood}; {emit()}"},
        {"name": "last-line", "command": "printf '%0190d%s' 0 $HF_TOKEN; exit 1"},
        {"name": "long-reason", "command": emit(status="failed", reason="x" * 1990 + SECRET)},
        {"name": "killed", "command": "printf 'sent hf_madeup1'; kill -KILL $$"},
    ]
    run(work, "true", status=1, variants=variants)
    assert work.expected(status=1)["killed"]["reason"].endswith(": sent ***")


PLACES = {
    "own file": ("cp r out", {"results": "out"}),
    "standard output": ("cat r", {"results": "stdout"}),
    "kernlap's file": ('cp r "$KERNLAP_RESULTS"; sleep 0.1', {"format": "google-benchmark"}),
}
SAVINGS = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16, little end first, unmarked": lambda text: text.encode("utf-16-le"),
    "UTF-16, big end first, unmarked": lambda text: text.encode("utf-16-be"),
    "both": lambda text: gzip.compress(text.encode("utf-16")),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("place", PLACES)
def test_results_are_masked_and_stay_readable_however_they_are_saved(work, place, saving):
    document = json.dumps(google_benchmark(repetition(f"a/{AWKWARD}/8", 3)))
    (work / "r").write_bytes(SAVINGS[saving](document))
    command, suite = PLACES[place]
    run(work, command, {"MY_SECRET": AWKWARD}, **suite)
    assert pick(work.rows()[:1], "row", "value") == [("a/***/8", 3)]


def test_a_table_stays_a_table_and_its_reasons_are_masked(work):
    work.write("r", 'row,value,status,reason\n"a ""madeup,1""",1,ok,\nb,,failed,no madeup-1111\n')
    run(work, "cp r out", DOUBTFUL | {"A_TOKEN": '"madeup,1"'}, 1, results="out", format="csv", rows=["b"])
    assert pick(work.rows(), "value", "reason") == [(1, None), (None, "no ***")]


def test_output_that_turns_out_not_to_be_results_is_masked_as_a_log(work):
    run(work, 'echo "denied for $SERVICE_KEY"', DOUBTFUL, 1, format="hyperfine")
    assert kept(work, "*.out").read_text() == "denied for ***\n"


def test_a_secret_that_is_json_leaves_a_results_file_whole(work):
    account = json.dumps({"user": "madeup-user", "port": 54321, "scopes": ["madeup-scope"]})
    run(work, emit(login=json.loads(account)), {"DB_CREDENTIALS": account})
    assert json.loads(kept(work, "0*.jsonl").read_text())["value"] == 1.5


def test_gzip_data_that_was_cut_short_is_not_made_whole_by_masking(work):
    (work / "r").write_bytes(gzip.compress(f"row,value\n{SECRET},1\na,12".encode())[:-8])
    work.plan({"command": "cp r out", "results": "out", "variants": ["a"]})
    work.run_shard(env=TOKEN, status=1)
    assert "cut short" in work.expected(status=1)["a"]["reason"]


def test_a_plot_that_is_named_after_a_secret_gives_a_masked_row(work):
    run(work, "printf 'N,Ours\\n8,1.5\\n' > $HF_TOKEN.csv", format="triton", results="*.csv")
    assert work.rows()[0]["row"] == "***"


def test_a_units_other_files_are_masked_and_otherwise_unchanged(work):
    trace = json.dumps({"events": [{"name": "gemm"}] * 20000, "argv": [SECRET] * 20000})
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(work / work.write("netrc", SECRET), "netrc")
    clean = {
        "clean.gz": gzip.compress(b"{}"),
        "wide.csv": "a,b".encode("utf-16"),
        "noise": os.urandom(200000),
    }
    files = clean | {
        "deep/trace.json": trace.encode(),
        "trace.json.gz": gzip.compress(trace.encode()),
        "weights": b"\1\0\0\0" + SECRET.encode() + b"\0\2",
        "all.tar.gz": packed.getvalue(),
        "env.txt": b"SERVICE_KEY=madeup-1111\n",
        f"{SECRET}.json": b"{}",
    }
    (work / "made/deep").mkdir(parents=True)
    for name, content in files.items():
        (work / "made" / name).write_bytes(content)
    links = 'ln -s "$PWD/netrc" "$PWD/made" "$KERNLAP_FILES"; mkfifo "$KERNLAP_FILES/pipe"'
    ran = run(work, f'cp -r made "$KERNLAP_FILES"; {links}; {emit()}', TOKEN | DOUBTFUL)
    folder = kept(work, "*.files")
    assert {name: (folder / name).read_bytes() for name in clean} == clean
    for name in ("deep/trace.json", "trace.json.gz"):
        assert readable((folder / name).read_bytes()).decode() == trace.replace(SECRET, "***")
    stars = b"*" * len(SECRET)
    assert (folder / "weights").read_bytes() == b"\1\0\0\0" + stars + b"\0\2"
    with tarfile.open(folder / "all.tar.gz") as archive:
        assert archive.extractfile("netrc").read() == stars
    assert (folder / "netrc").read_text() == "***" and (work / "netrc").read_text() == SECRET
    assert len(list(folder.glob("*-xxx.json"))) == 1
    assert ran.err.count("not kept, as it is a pipe, a device or a link to a folder") == 2


@pytest.fixture
def spools(work):
    (work / "tmp").mkdir()
    work.env["TMPDIR"] = str(work / "tmp")
    return lambda: os.listdir(work / "tmp")


LEAKY = "; ".join(
    [
        'echo "sent $HF_TOKEN"; mkdir "$KERNLAP_FILES"; echo "$HF_TOKEN" > "$KERNLAP_FILES/note"',
        emit(device=SECRET),
        emit(row="b", status="failed", reason=f"401 for {SECRET} and madeup-1111"),
    ]
)


def test_a_killed_job_leaks_nothing_and_leaves_no_spool(work, spools):
    work.plan({"setup": "sleep 60 &", "command": f"{LEAKY}; {WAIT}", "variants": ["a"]})
    runner = work.start_shard(env=TOKEN | DOUBTFUL)
    work.pid_in("pid")
    runner.kill()
    runner.communicate()
    assert leaks(work) == [] and spools() == []
    assert pick(work.rows(), "device", "reason")[0] == ("***", None)
    assert work.rows()[1]["reason"] == "401 for *** and ***"
    assert kept(work, "*.files/note").read_text() == "***\n"


def test_killing_the_keeper_too_loses_no_line_and_leaks_nothing(work, spools):
    rewrite = emit(value=99).replace(">>", ">") + '; sleep 0.1; : > "$KERNLAP_RESULTS"'
    command = f"{rewrite}; {LEAKY}; echo $PPID > keeper; echo $$ > pid; exec sleep 60"
    work.plan({"command": command, "variants": ["a"]})
    runner = work.start_shard(env=TOKEN | DOUBTFUL)
    pid = work.pid_in("pid")
    wait_until(lambda: "401" in kept(work, "0*.jsonl").read_text(), "the lines to arrive")
    runner.send_signal(signal.SIGSTOP)
    os.kill(work.pid_in("keeper"), signal.SIGKILL)
    runner.kill()
    runner.communicate()
    wait_until(lambda: not is_running(pid), "the command to die")
    assert leaks(work) == []
    assert pick(work.rows(), "row", "value", "reason") == [
        ("a", 1.5, None),
        ("b", 1.5, "401 for *** and ***"),
    ]
    (left,) = spools()
    assert (work / "tmp" / left).stat().st_mode & 0o077 == 0
    os.rename(work / "tmp" / left, work / "tmp" / f"{left}7")  # as if others had run beside it
    run(work, emit())
    assert spools() == []


def test_the_spool_can_be_moved_but_not_into_the_results(work):
    (work / "shared").mkdir()
    run(work, 'echo "$KERNLAP_RESULTS" > where; ' + emit(), {"KERNLAP_SPOOL": "shared"})
    assert work.lines("where")[0].startswith(str(work / "shared")) and not os.listdir(work / "shared")
    assert "is inside --out" in work.run_shard(env={"TMPDIR": "results"}, status=2).err
    assert "KERNLAP_SPOOL names another place" in work.run_shard(env={"TMPDIR": "absent"}, status=3).err


@pytest.mark.parametrize("name", ["HF_TOKEN_READ", "OPENAI_KEY"])
def test_a_generated_value_under_a_name_that_hints_at_a_secret_is_masked_in_params(work, name):
    value = "q7Zp0LmX4vB9rT2nK8sD1fG6hJ3wY5cE0aU7iO4p"
    work.plan({"command": emit(params={"key": value}), "variants": ["a"]})
    work.run_shard(env={name: value})
    assert work.rows()[0]["params"] == {"key": "***"}
