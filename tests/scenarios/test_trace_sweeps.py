"""top-kernels on sweeps: results folders, aorta's layout and plain folders."""

import csv
import io
import json
import os
import re
import shutil

import pytest
from trace_samples import calls, event, kernel, trace
from workspace import emit

LEAVE_TRACES = f'mkdir "$KERNLAP_FILES"; cp "made/$channels"/* "$KERNLAP_FILES"; {emit()}'


def report(work, *options, status=0):
    return json.loads(work.tool("top-kernels", *options, "--format", "json", status=status).out)


def states(found):
    return {cell["cell"]: cell["status"] for cell in found["cells"]}


def changes(found):
    return {cell["cell"]: [k["change"] for k in cell["kernels"]] for cell in found["cells"]}


def write_ranks(work, folder, *durations):
    for rank in (0, 1):
        work.write(f"{folder}/{rank}.json", trace(calls(*durations), rank, 2))


def sweep(work, command=LEAVE_TRACES, status=0, **keys):
    write_ranks(work, "made/28", 10, 10, 30)
    write_ranks(work, "made/112", 15, 15, 20)
    work.plan({"command": command, "variants": ["overlap"], "axes": {"channels": [28, 112]}} | keys)
    work.run_shard(status=status)
    return "--plan", "plan.json", "--results", "results"


def test_cells_come_from_the_plan_or_the_journal_and_not_from_folder_names(work):
    source = sweep(work)
    job = work.journal().parent
    shutil.copytree(job, work / "results/256thread/nccl_56channels")
    job.rename(work / "results/channels=7")
    for found in (report(work, *source), report(work, "results")):
        assert changes(found) == {"channels=28": [None], "channels=112": [0.5]}
        assert [(t["params"]["channels"], t["rank"]) for t in found["traces"]] == [
            ("28", 0),
            ("28", 1),
            ("112", 0),
            ("112", 1),
        ]


def test_only_the_attempt_that_counts_is_read(work):
    write_ranks(work, "spoilt", 999)
    first = '[ -e "tried$channels" ] || { touch "tried$channels"; cp -r spoilt "$KERNLAP_FILES"; exit 1; }'
    found = report(work, *sweep(work, f"{first}; {LEAVE_TRACES}", retries=1))
    assert [[k["max_us"] for k in cell["kernels"]] for cell in found["cells"]] == [[30], [20]]


def test_a_failed_cell_has_no_figures_in_any_format(work):
    source = sweep(work, f'{LEAVE_TRACES}; [ "$channels" != 28 ] || exit 7', status=1)
    failed, fine = report(work, *source, status=1)["cells"]
    assert (failed["status"], failed["timeline_us"], failed["kernels"]) == ("failed", None, [])
    assert "7" in failed["reason"] and fine["reference"] is None
    shown = {
        form: work.tool("top-kernels", *source, "--format", form, status=1).out
        for form in ("text", "markdown", "csv", "rows", "html")
    }
    line = next(csv.DictReader(io.StringIO(shown["csv"])))
    assert (line["status"], line["median_us"], line["timeline_total_us"]) == ("failed", "", "")
    row = json.loads(shown["rows"].splitlines()[0])
    assert (row["status"], row["params"], "value" in row) == ("failed", {"channels": "28"}, False)
    assert "No figures for 1 of 2 cells" in shown["html"]
    assert "failed" in shown["text"] and "| failed |" in shown["markdown"]


def test_a_cell_without_traces_and_a_lost_job_are_missing(work):
    source = sweep(work, f'if [ "$channels" = 28 ]; then {emit()}; else {LEAVE_TRACES}; fi')
    assert states(report(work, *source, status=1)) == {"channels=28": "missing", "channels=112": "ok"}
    shutil.rmtree(work.journal().parent)
    assert set(states(report(work, *source, status=1)).values()) == {"missing"}


def test_a_truncated_trace_fails_its_cell_and_the_rest_is_reported(work):
    source = sweep(work, f'{LEAVE_TRACES}; [ "$channels" = 28 ] || truncate -s 99 "$KERNLAP_FILES/1.json"')
    ran = work.tool("top-kernels", *source, "--format", "json", status=2)
    assert states(json.loads(ran.out)) == {"channels=28": "ok", "channels=112": "failed"}
    assert "1.json: the trace is truncated" in ran.err


def test_suites_that_leave_no_traces_are_not_cells(work):
    work.write("other.yml", {"command": emit(), "variants": ["plain"]})
    write_ranks(work, "made/28", 10)
    work.plan({"command": LEAVE_TRACES, "variants": ["overlap"], "axes": {"channels": [28]}}, "other.yml")
    work.run_shard()
    assert states(report(work, "results", "--plan", "plan.json")) == {"channels=28": "ok"}
    assert states(report(work, "results", "--plan", "plan.json", "--suite", "other", status=1)) == {
        "plain": "missing"
    }
    assert (
        "did you mean"
        in work.tool("top-kernels", "results", "--plan=plan.json", "--suite=othre", status=2).err
    )


def test_rows_are_a_rows_file_with_every_matmul(work):
    events = [item for m in range(1, 8) for item in calls(m, 2 * m, m=m, start=10_000 * m)]
    work.write("trace.json", trace(events))
    work.write("rows.jsonl", work.tool("top-kernels", "trace.json", "--format", "rows").out)
    times = {row["row"]: row["value"] for row in work.rows("rows.jsonl") if row["metric"] == "time"}
    assert times == {f"mm {m}x4x2": 1.5 * m for m in range(1, 8)}


def test_a_part_of_the_timeline_that_took_no_time_is_no_failure(work):
    work.write("trace.json", trace(calls(5, 5)))
    work.write("rows.jsonl", work.tool("top-kernels", "trace.json", "--format", "rows").out)
    rows = work.rows("rows.jsonl")
    assert {row["status"] for row in rows} == {"ok"}
    assert {"range", "exposed_comm", "exposed_memcpy"} <= {row["metric"] for row in rows if row["value"] == 0}


def test_the_summary_gets_the_table(work):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(work / "summary")}
    ran = work.tool("top-kernels", *sweep(work), "--format", "html", "--summary", env=env)
    assert "+50.0%" in ran.out and "| +50.0% |" in (work / "summary").read_text()


def aorta(work, root, cells):
    for (threads, channels), duration in cells.items():
        for rank in (2, 10):
            folder = f"{root}/{threads}thread/nccl_{channels}channels/torch_profiler/rank{rank}"
            work.write(f"{folder}/trace/pt.trace.json", trace(calls(duration)))


def test_aortas_layout_and_its_summary(work):
    aorta(work, "sweep", {(256, 28): 10, (256, 56): 12, (512, 28): 1})
    lines = [
        "THREADS CHANNELS STATUS",
        "256  28  SUCCESS 9",
        "256 56 SKIPPED 0",
        "512 28 FAILED 3",
        "512 56 SUCCESS 9",
    ]
    work.write("sweep/nccl_thread_sweep_summary_1.txt", "\n".join(lines))
    work.write("sweep/merged_traces/all.json", trace(calls(999)))
    work.write("sweep/256thread/nccl_28channels/metrics.json", '{"step": 1}\n{"step": 2}\n')
    found = report(work, "sweep/", status=1)
    assert states(found) == {
        "channels=28 threads=256": "ok",
        "channels=28 threads=512": "failed",
        "channels=56 threads=256": "ok",
        "channels=56 threads=512": "missing",
    }
    assert changes(found)["channels=56 threads=256"] == [pytest.approx(0.2)]
    assert [t["rank"] for t in found["traces"]] == [2, 10, 2, 10]


def test_two_sweeps_are_compared_cell_by_cell(work):
    aorta(work, "before", {(256, 28): 10, (256, 56): 20, (256, 70): 5})
    aorta(work, "after", {(256, 28): 11, (256, 42): 5, (256, 56): 10})
    found = report(work, "after", "--base", "before")
    assert list(changes(found).values()) == [[pytest.approx(0.1)], [None], [-0.5], []]
    assert found["cells"][-1]["reason"] == "only the base has this cell"
    page = work.tool("top-kernels", "after", "--base", "before", "--format", "html").out
    assert re.search(r'slower"[^>]*>\+10.0%', page) and re.search(r'faster"[^>]*>-50.0%', page)
    assert "no such cell" in page


def test_a_base_shows_the_kernels_of_any_kind_whose_total_changed(work):
    same = [kernel("same", 0, 0.1), kernel("same", 5, 0.2)]
    work.write("base.json", trace([*same, kernel("softmax", 10, 50), kernel("gone", 70, 30)]))
    copy = event("gpu_memcpy", "Memcpy DtoH", 200, 7)
    work.write("head.json", trace([*same, kernel("softmax", 10, 35), kernel("softmax", 70, 35), copy]))
    (cell,) = report(work, "head.json", "--base", "base.json")["cells"]
    assert [list(change.values()) for change in cell["kernel_changes"]] == [
        ["gone", 30, 0, 1, 0],
        ["softmax", 50, 70, 1, 2],
        ["Memcpy DtoH", 0, 7, 0, 1],
    ]
    for form in ("text", "markdown", "html"):
        shown = work.tool("top-kernels", "head.json", "--base", "base.json", "--format", form, "--top", 2).out
        assert "-30.0" in shown and "+20.0" in shown and "Memcpy" not in shown


def test_a_folder_is_one_cell_only_if_its_traces_are_distinct_ranks(work):
    work.write("run/a.json", trace(calls(1, 2, 3), 0, 4))
    work.write("run/b.json", trace(calls(4, 6, 90), 1, 4))
    (cell,) = report(work, "run")["cells"]
    (pooled,) = cell["kernels"]
    assert [pooled[name] for name in ("count", "min_us", "median_us", "max_us", "total_us")] == [
        6,
        1,
        4,
        90,
        106,
    ]
    assert (cell["timeline_us"]["compute"], cell["reason"]) == (53, "it has traces of 2 of 4 ranks")
    work.write("run/c.json", trace(calls(4), 1, 4))
    assert list(states(report(work, "run"))) == ["a.json", "b.json", "c.json"]


@pytest.mark.parametrize(("skipped", "status"), [("28", 0), ("28|112", 1)])
def test_a_cell_may_be_skipped_but_not_all_of_them(work, skipped, status):
    skip = emit(status="skipped", reason="one GPU")
    source = sweep(work, f'case "$channels" in {skipped}) {skip};; *) {LEAVE_TRACES};; esac')
    first = report(work, *source, status=status)["cells"][0]
    assert (first["status"], first["reason"]) == ("skipped", "one GPU")


def test_pipes_devices_and_linked_folders_are_passed_over(work):
    source = sweep(work)
    before = report(work, *source)
    for folder in [work / "results", *work.journal().parent.glob("*.files")]:
        (folder / "loop").symlink_to("..")
        (folder / "zero.json").symlink_to("/dev/zero")
        os.mkfifo(folder / "pipe.json")
    os.mkfifo(work / "results" / work.journal().name)
    assert report(work, *source) == before


def test_a_link_to_itself_fails_its_cell_alone(work):
    source = sweep(work, f'{LEAVE_TRACES}; [ "$channels" = 28 ] || ln -s 2.json "$KERNLAP_FILES/2.json"')
    assert states(report(work, *source, status=2)) == {"channels=28": "ok", "channels=112": "failed"}


def test_a_journal_cannot_name_traces_outside_the_folder(work):
    source = sweep(work)
    journal = work.journal()
    for folder in journal.parent.glob("*.files"):
        folder.rename(work / folder.name)
    text, count = re.subn(r'("lines": ?")', r"\1../../", journal.read_text())
    journal.write_text(text)
    assert count and report(work, *source, status=1)["traces"] == []


def test_a_summary_of_too_many_cells_is_refused(work):
    work.write("sweep/nccl_thread_sweep_summary_1.txt", "".join(f"{i} 1 FAILED\n" for i in range(4097)))
    assert "more than 4096 cells" in work.tool("top-kernels", "sweep", status=2).err


def test_a_truncated_base_still_gives_the_heads_report(work):
    work.write("head.json", trace(calls(10, 20)))
    work.write("base.json", (work / "head.json").read_text()[:99])
    ran = work.tool("top-kernels", "head.json", "--base", "base.json", "--format", "json", status=2)
    found = json.loads(ran.out)
    assert [cell["status"] for cell in found["cells"] + found["base_cells"]] == ["ok", "failed"]
    assert found["cells"][0]["kernels"] and "base.json: the trace is truncated" in ran.err
    for form in ("text", "html"):
        assert (
            "failed"
            in work.tool("top-kernels", "head.json", "--base", "base.json", "--format", form, status=2).out
        )
