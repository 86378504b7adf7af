"""The user's mapping of any text, table or JSON, and the ones that kernlap proposes."""

import re
import shlex

import pytest
from printed_samples import CONSOLES, PRESETS
from projects import Project
from result_samples import convert, pick
from workspace import PROJECT

LOG = "warming up\nshape=8x4\n  ours : 2.5 ms\n  theirs : 4e0 ms\nshape=16x4\n  ours : 5.25 ms\n"
PATTERNS = [r"^shape=(?<shape>\S+)", r"^ +(?<kernel>\w+) : (?<ms>\S+) ms"]
LOG_ROWS = [
    ("ours", {"shape": "8x4"}, 2.5),
    ("theirs", {"shape": "8x4"}, 4),
    ("ours", {"shape": "16x4"}, 5.25),
]
TABLE_OPTIONS = ["--name", "op", "--params", "n", "--value", "t:time:us"]
TABLE_ROWS = [("scan", {"n": "8"}, 12.5), ("scan", {"n": "16"}, 1030)]


def as_text(*patterns):
    options = [word for pattern in patterns for word in ("--pattern", pattern)]
    return ["--from", "text", *options, "--name", "kernel", "--value", "ms:time:ms"]


def values(ran):
    return pick(ran.rows, "row", "params", "value")


@pytest.mark.parametrize(
    "content",
    [
        LOG.encode(),
        ("\x1b[1;32m" + LOG.replace("\n", "\x1b[0m\r\n")).encode(),
        LOG.replace("shape", " 50%|#####     |\rshape").encode(),
        LOG.encode("utf-16"),
        LOG.replace(" ", "\u00a0").encode(),
    ],
)
def test_a_pattern_without_a_value_sets_fields_for_the_lines_below(work, content):
    assert values(convert(work, content, *as_text(*PATTERNS))) == LOG_ROWS


@pytest.mark.parametrize(
    "content",
    [
        "Op,N,T\nscan,8,12.5\nscan,16,1030\n",
        "op,n,N,t\nscan,8,1,12.5\nscan,16,2,1030\n",
        "op,n,t\n,elements,[usec]\nscan,8,12.5\nscan,16,1030\n",
        "op,n,t\nscan,8,12.5\nscan,16,1030\nTotal:,,1042.5\nMean,-,521.25\nAverage,,521.25\n",
        "| op | n | t |\n|--|--|--|\n| **scan** | 8 | 12.5 |\n| scan | 16 | 1030 |\n| **Total** | | 9 |\n",
    ],
)
def test_a_table_that_was_edited_by_hand_gives_the_same_rows(work, content):
    assert values(convert(work, content, "--from", "table", *TABLE_OPTIONS)) == TABLE_ROWS


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_message_does_not_end_a_markdown_table_but_another_header_does(work, line_end):
    lines = ["| op | n | t |", "|--|--|--|", "compiling", "| scan | 8 | 12.5 |", "warning: slow, hot"]
    lines += ["| scan | 16 | 1030 |", "Memory:", "| op | n | MB |", "|--|--|--|", "| scan | 32 | 7 |", ""]
    assert (
        values(convert(work, line_end.join(lines).encode(), "--from", "table", *TABLE_OPTIONS)) == TABLE_ROWS
    )


def test_a_column_that_names_another_unit_gets_a_warning(work):
    ran = convert(work, "op,Time (us)\nscan,1.5\n", "--from", "table", "--value", "Time (us):time:ms")
    assert '"Time (us)" is read as ms, but its name says us' in ran.err


def test_a_line_of_units_must_agree_with_the_mapping(work):
    said = convert(work, "op,n,t\n,,ms\nscan,8,12.5\n", "--from", "table", *TABLE_OPTIONS, status=2).err
    assert ':2: this line of units has "t" in ms, but it is read as "us"' in said


def test_a_kernel_is_not_taken_for_a_line_of_totals(work):
    table = "op,n,t\nscan,8,1\ntotal,8,2\nsum,,3\nMean,8,4\nTotal,,10\n"
    ran = convert(work, table, "--from", "table", *TABLE_OPTIONS)
    assert [row["value"] for row in ran.rows] == [1, 2, 3, 4]
    assert 'line 6, "Total", is taken to sum up the others' in ran.err


def test_a_heading_does_not_inherit_what_it_lacks(work):
    options = as_text(r"^n=(?<n>\d+)( (?<mask>causal))?", PATTERNS[1])
    rows = convert(work, "n=1 causal\n a : 1 ms\nn=2\n a : 2 ms\n", *options).rows
    assert pick(rows, "params") == [({"n": "1", "mask": "causal"},), ({"n": "2"},)]


def test_a_line_may_hold_several_records(work):
    ran = convert(work, "fwd 1.5ms, bwd 4ms\n", *as_text(r"(?<kernel>\w+) (?<ms>[\d.]+)ms"))
    assert values(ran) == [("fwd", {}, 1.5), ("bwd", {}, 4)]


def test_when_nothing_matches_the_nearest_lines_are_shown(work):
    text = "".join(f"step {i}\n" for i in range(9)) + "ours: mean 2.5 ms\n"
    said = convert(work, text, *as_text(r"(?<kernel>\w+): mean=(?<ms>\S+) ms"), status=2).err
    assert 'nearest are line 10 "ours: mean 2.5 ms"' in said


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"^(?<kernel>(a+)+)(?<ms>\d)$", "a" * 60 + "!1\n"),
        (r"(?<kernel>.*)(?<ms>.*).*\d!", ("a" * 90 + "!\n") * 3000),
    ],
    ids=["on one line", "a little on each"],
)
def test_a_pattern_that_backtracks_is_refused(work, pattern, text):
    assert "too much work" in convert(work, text, *as_text(pattern), status=2).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--from", "text", "--value", "ms:time:ms"], "needs --pattern"),
        (["--from", "table"], "needs --value"),
        (["--from", "table", "--value", "ms"], "FIELD:METRIC:UNIT"),
        (as_text(r"(?<kernel>\w+"), "malformed"),
        (as_text(r"(?<kernal>\w+) (?<ms>\S+)"), 'did you mean "kernal"'),
        (["--from", "hyperfine", "--value", "t:time:s"], "takes no mapping"),
        (["--from", "table", "--value", "tme:time:s"], 'no column "tme"'),
        (["--from", "table", "--value", "n:time:s", "--records", "a"], "only for the format json"),
    ],
)
def test_a_mapping_that_cannot_work_says_why(work, options, message):
    assert message in work.tool("convert-results", work.write("f", "n,time\n1,2\n"), *options, status=2).err


@pytest.mark.parametrize(
    "table",
    [
        "op,n,t,pid\nscan,8,12.5,41\nscan,16,1030,42\n",
        "Results\n\nop;n;t\nscan;8;12,5\n;;\nscan;16;1.030,0\n",
        "op;n;t\nscan;8;12,5\nscan;16;1\u00a0030,0\n",
        "op\tn\tt\nscan\t8\t12.5 us\nscan\t16\t1.03 ms\n",
        "Now:\n| op | n | t |\n|--|--:|--:|\n| scan | 8 | **12.5** |\n| scan | 16 | 1030 ± 2 |\n\nA, b\n",
        "starting\nop      n       t\n-----------------\nscan    8    12.5\nscan   16    1030\n\ndone\n",
        "op,n,t\nscan,8,12.5\nop,n,t\nscan,16,1030\n",
    ],
)
def test_a_table_is_mapped_however_it_is_drawn(work, table):
    assert values(convert(work, table, "--from", "table", *TABLE_OPTIONS)) == TABLE_ROWS


CASES = [{"op": "scan", "n": 8, "t": 12.5, "pid": 41}, {"op": "scan", "n": 16, "t": "1030"}]


@pytest.mark.parametrize(
    ("document", "records"),
    [
        (CASES, []),
        ('{"op":"scan","n":8,"t":12.5}\n{"op":"scan","n":16,"t":[1000,1030,1100]}\n', []),
        ({"out": {"cases": CASES}}, ["--records", "out.cases"]),
        ({"op": "scan", "by": {"8": {"t": 12.5}, "16": {"t": 1030}}}, ["--records", "by.{n}"]),
    ],
)
def test_json_is_mapped_wherever_its_records_are(work, document, records):
    assert values(convert(work, document, "--from", "json", *records, *TABLE_OPTIONS)) == TABLE_ROWS


def test_a_field_or_key_that_json_lacks_is_named(work):
    assert 'field "tt"' in convert(work, CASES, "--from", "json", "--value", "tt:time:s", status=2).err
    assert '"case"' in convert(work, {"cases": CASES}, "--records", "case", *TABLE_OPTIONS, status=2).err


def test_a_value_may_take_its_metric_and_unit_from_fields(work):
    options = ["--name", "{op}-{mode}", "--value", "v:{what}:{u}:higher"]
    rows = convert(work, "op,mode,what,u,v\nscan,fwd,score,points,3\n", "--from", "table", *options).rows
    assert pick(rows, "row", "metric", "unit", "better") == [("scan-fwd", "score", "points", "higher")]


def test_what_is_no_measurement_is_not_ok(work):
    table = "op,n,t,check\na,1,OOM,\nb,1,,\nc,1,0,\nd,1,5 GB/s,\ne,1,nan,\nf,1,2,FAIL\ng,1,2,pass\n"
    rows = convert(work, table, "--from", "table", *TABLE_OPTIONS, "--incorrect", "check=FAIL").rows
    assert [row["status"] for row in rows] == ["failed"] * 5 + ["incorrect", "ok"]
    assert "OOM" in rows[0]["reason"]


def test_repeats_are_samples_unless_they_are_different_cases(work):
    ran = convert(work, " a : 1 ms\n a : 1.2 ms\n a : 1.1 ms\n b : 1 ms\n b : 4 ms\n", *as_text(PATTERNS[1]))
    assert pick(ran.rows, "value", "status") == [(1.1, "ok"), (None, "failed")]
    assert "3 times" in ran.err


def printing_suite(command, **options):
    mapping = {"patterns": PATTERNS, "name": "kernel", "values": ["ms:time:ms"]} | options
    return {"command": command, "format": "text", "format-options": mapping, "variants": ["scan"]}


def test_a_unit_that_dies_keeps_the_lines_that_it_finished(work):
    work.write("log", LOG + "  theirs : 1 ms")
    work.plan(printing_suite("cat log; exit 3"))
    work.run_shard(status=1)
    assert [row["value"] for row in work.rows() if "value" in row] == [2.5, 4, 5.25]


def test_a_slip_in_a_suites_mapping_is_found_before_anything_runs(work):
    work.plan(printing_suite("true"))
    suite = work.write("slip.yml", printing_suite("true", name="kernal"))
    said = work.tool("compute-matrix", suite, "--out", "slip.json", status=2).err
    assert "slip.yml:" in said and "kernal" in said


@pytest.mark.parametrize(
    ("content", "gated"),
    [
        (CONSOLES["DeepGEMM"], [12.5, 95.5, 70]),
        (CONSOLES["FlashKDA"], [2.5, 4.5, 2.25, 4.75]),
        (CONSOLES["flash-attention-2"], [290.5, 50.5, 250.5, 20.5]),
        (CONSOLES["go"], [2450, 12.5]),
        (CONSOLES["markdown"], [1.25, 2.75]),
        ("torch=2.1\nN=1024: 0.5 ms\nN=2048: 0.6 ms\nTotal time: 3.2 s\n", [0.5, 0.6]),
        ("Batch size 8\n  it's: 1.5 ms\nBatch size 16\n  it's: 2.4 ms\n", [1.5, 2.4]),
        ("op,n,Iterations,Time (ms)\nscan,8,1432,1.5\nscan,16,700,1.6\n", [1.5, 1.6]),
        (
            {
                "results": {
                    "a": {"timestamp_ms": 9, "min_ms": 1, "t_ms": 1.5},
                    "b": {"min_ms": 2, "t_ms": 2.5},
                }
            },
            [1.5, 2.5],
        ),
    ],
)
def test_the_mapping_in_a_refusal_can_be_pasted(work, content, gated):
    proposal = convert(work, content, status=2).err.partition("try the mapping ")[2]
    ran = convert(work, content, *shlex.split(proposal))
    assert [row["value"] for row in ran.rows if row["metric"] == ran.rows[0]["metric"]] == gated
    assert not ran.err and "Iterations" not in ran.out


def test_a_proposal_does_not_split_a_word_between_two_fields(work):
    text = "matmul 8x8: 0.5 ms\nmatmul 16x16: 2 ms\n"
    proposal = convert(work, text, status=2).err.partition("try the mapping ")[2]
    assert values(convert(work, text, *shlex.split(proposal)))[0] == ("matmul", {"label": "8x8"}, 0.5)


@pytest.mark.parametrize(
    ("script", "sample", "key", "gated"),
    [
        ("cat sample", CONSOLES["FlashKDA"], "format: text", [2.25, 2.5, 4.5, 4.75]),
        ("cat sample", "it's ${x}=1: 1.5 ms\n", "format: text", [1.5]),
        ("cat sample", CONSOLES["markdown"], "format: table", [1.25, 2.75]),
        (
            "echo 'a: 9 ms'; cp sample out.json",
            '{"r": [{"op": "a", "t_ms": 9.25}]}',
            "results: out.json",
            [9.25],
        ),
    ],
)
def test_init_writes_the_mapping_whose_rows_it_showed(work, script, sample, key, gated):
    project = Project(work, {"b.sh": script, "sample": sample})
    shown = project.kernlap("init", "--", "bash", "b.sh").out
    assert "is a guess" in shown and key in shown and all(f"{value} ms" in shown for value in gated)
    assert key in (project.folder / "kernlap.yml").read_text()
    assert sorted(series["head"] for series in project.judge("run").series) == gated


def test_init_says_when_its_guess_takes_lines_for_samples(work):
    project = Project(work, {"b.sh": "echo 'a: 1 ms'; echo 'a: 1.1 ms'"})
    assert "different cases need a param" in project.kernlap("init", "--", "bash", "b.sh").out


def test_init_prefers_a_tools_own_format_to_a_guess(work):
    project = Project(work, {"b.sh": "echo 'Benchmark Time CPU   Iterations'; echo 'BM_a 5 ns 5 ns 100'"})
    assert "--benchmark_format=json" in project.kernlap("init", "--", "bash", "b.sh", status=1).out


def manuals_suites():
    table = (PROJECT / "docs/reference/mappings.md").read_text().partition("## A mapping")[0]
    found = re.findall(r"^\| ([^|]+) \| `(command: .*)` \|$", table, re.MULTILINE)
    return {repository: lines.split("`<br>`") for repository, lines in found}


PRINTED = {
    "flash-attention": (CONSOLES["flash-attention"], [1466, 1374, 1222]),
    "DeepGEMM": (CONSOLES["DeepGEMM"], [12.5, 95.5, 70]),
    "FlashKDA": (CONSOLES["FlashKDA"], [2.5, 4.5, 2.25, 4.75]),
    "Any Go module": (CONSOLES["go"], [2450, 12.5]),
    "nccl-tests": (PRESETS["nccl-tests"][0], [30.5, 31.5]),
}


@pytest.mark.parametrize("repository", manuals_suites())
def test_the_manuals_suite_reads_its_repositorys_output(work, repository):
    lines = manuals_suites()[repository]
    keys = dict(line.split(": ", 1) for line in lines if ": " in line)
    if repository in PRINTED:
        sample, gated = PRINTED[repository]
    else:
        sample, (*_, value, _) = PRESETS[keys["format"]]
        gated = [value]
    work.write("sample", sample)
    command = f"install -D -m 644 sample {keys['results']}" if "results" in keys else "cat sample"
    work.plan("\n".join([f"command: {command}", *lines[1:], "variants: [v]\n"]))
    assert "warning" not in work.run_shard().err
    rows = work.rows()
    assert [row["value"] for row in rows if row["metric"] == rows[0]["metric"]] == gated
