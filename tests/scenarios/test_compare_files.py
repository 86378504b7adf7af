"""Two finished files, waivers, and the report."""

import pytest


def compare(work, base, head, *options, status=0):
    return work.compare(
        "--base",
        work.write_rows("base", base),
        "--head",
        work.write_rows("head", head),
        *options,
        status=status,
    )


def row(name="a", value=100, **more):
    return {"row": name, "value": value} | more


@pytest.mark.parametrize(
    ("base", "head", "verdict"),
    [
        (row(), row(value=103), "same"),
        (row(), row(value=103.1), "slower"),
        (row(), row(value=96.9), "faster"),
        (row(unit="tok/s"), row(value=97, unit="tok/s"), "same"),
        (row(unit="tok/s"), row(value=96.9, unit="tok/s"), "slower"),
        (row(unit="tok/s"), row(value=0, unit="tok/s"), "slower"),
        (row(), row(value=0.1, unit="s"), "same"),
        (row(unit="us/op"), row(value=0.2, unit="ms/op"), "slower"),
        (row(), row(unit="ms/op"), "incomparable"),
        (row(unit="GB/s"), row(unit="GiB/s"), "faster"),
        (row(unit="GB/s"), row(unit="tok/s"), "incomparable"),
        (row(device="H100"), row(value=300, device="A100"), "incomparable"),
        (row(device="H100"), row(value=300), "slower"),
        (row(), row(value=300, revision="2"), "incomparable"),
        (row(), row(value=0), "broken"),
        (row(metric="size", unit="MB"), row(value=300, metric="size", unit="MB"), "slower"),
        (row(metric="level", unit="widgets"), row(metric="level", unit="widgets"), "broken"),
        (row(value=0, unit="spills", better="lower"), row(value=0, unit="spills", better="lower"), "same"),
        (row(value=0, unit="spills", better="lower"), row(value=8, unit="spills", better="lower"), "slower"),
        (row(value=-1, unit="dB", better="lower"), row(value=-2, unit="dB", better="lower"), "inconclusive"),
        (row(), row(value=1, status="incorrect"), "broken"),
        (row(), {"row": "a", "status": "skipped", "reason": "no FP8"}, "broken"),
        (row(value=1, status="incorrect"), row(), "new"),
    ],
)
def test_one_value_against_another(work, base, head, verdict):
    fails = verdict not in ("same", "faster", "new") and "revision" not in head
    assert compare(work, [base, row("z")], [head, row("z")], status=int(fails))["a"]["verdict"] == verdict


def test_whatever_the_base_measured_is_expected(work):
    base = [row(params={"n": n}) for n in (1, 2)] + [row("b"), row("c", params={"n": 1})]
    head = [row(params={"n": 1}), row("b", metric="other"), {"row": "c", "status": "timeout"}]
    found = {
        (s["row"], s["params"].get("n"), s["metric"], s["verdict"])
        for s in compare(work, base, head, status=1).series
    }
    assert found == {
        ("a", "1", "time", "same"),
        ("a", "2", "time", "broken"),
        ("b", None, "time", "broken"),
        ("b", None, "other", "new"),
        ("c", None, "", "broken"),
    }


def test_only_the_first_metric_is_gated_unless_others_are_named(work):
    base, head = [row(), row(metric="p99")], [row(), row(value=200, metric="p99")]
    assert compare(work, base, head)["a"]["metric"] == "time"
    assert len(compare(work, base, head, "--metrics", "time,p99", status=1).series) == 2
    typo = work.tool("compare-results", "--base", "base", "--head", "head", "--metrics", "time,p9", status=2)
    assert 'no row has "p9"' in typo.err


def test_files_in_two_formats_meet_although_one_names_no_place(work):
    work.write("base", {"results": [{"command": "gzip", "median": 1.0, "mean": 1.0, "exit_codes": [0]}]})
    work.write_rows("head", [row("gzip", 1200, suite="tools", platform="cpu")])
    assert work.compare("--base", "base", "--head", "head", status=1)["gzip"]["change"] == 0.2


def test_rows_that_each_have_their_own_date_are_one_run(work):
    dated = [row(name, date=f"2026-01-01T00:00:0{i}Z") for i, name in enumerate("abc")]
    assert len(compare(work, dated, dated).series) == 3


def test_comparing_nothing_never_passes(work):
    skipped = [{"row": "a", "status": "skipped"}]
    assert "Nothing was compared" in compare(work, skipped, skipped, status=1).notes
    assert "Nothing was compared" in compare(work, skipped, [row()], status=1).notes
    work.write("head", "")
    work.tool("compare-results", "--base", "base", "--head", "head", status=2)


def test_the_worst_comes_first_in_every_format(work):
    base = [row(name) for name in ("fine", "worse", "worst", "gone", "better")]
    head = [row("fine"), row("worse", 110), row("worst", 150), row("better", 50)]
    order = ["gone", "worst", "worse", "better", "fine"]
    assert [series["row"] for series in compare(work, base, head, status=1).series] == order
    for form in ("text", "markdown"):
        text = work.tool(
            "compare-results", "--base", "base", "--head", "head", "--format", form, status=1
        ).out
        assert sorted(order, key=lambda name, text=text: text.index(f" {name} ")) == order
        assert "Fail: 1 broken, 2 slower, 1 faster, 1 same" in text
        assert "+50.0%" in text
        assert "What to do" in text
        assert "`verdict: broken`" in text


def test_names_stay_text_in_markdown(work):
    name = "x|y <img src=x> @everyone [a](b)\n# z"
    work.write_rows("base", [row(name), row(name + "!")])
    work.write_rows("head", [row(name, 200), {"row": name + "!", "status": "skipped", "reason": name}])
    work.tool("compare-results", "--base", "base", "--head", "head", "--report", "report.md", status=1)
    for line in work.lines("report.md"):
        outside_code = "".join(line.split("`")[::2])
        assert not any(mark in outside_code for mark in ("<img", "@every", "](b)", "# z", "x|y"))
    assert sum("@everyone" in line for line in work.lines("report.md")) == 2


@pytest.mark.parametrize(
    ("waiver", "waived"),
    [
        ({"row": "*[1]"}, True),
        ({"row": "a"}, False),
        ({"params": {"n": "6*"}, "metric": "time", "platform": "h100"}, True),
        ({"params": {"n": 128}}, False),
        ({"up-to": "20%"}, True),
        ({"up-to": "19%"}, False),
        ({"until": "2999-01-01"}, True),
        ({"until": "2020-01-01"}, False),
        ({"verdict": "broken"}, False),
        ({"verdict": "inconclusive"}, False),
    ],
)
def test_a_waiver_covers_only_what_it_says(work, waiver, waived):
    series = {"params": {"n": 64}, "platform": "h100"}
    work.write("waivers", [{"row": "a[1]", "reason": "now exact", "until": "2999-01-01"} | waiver])
    report = compare(
        work, [row("a[1]", **series)], [row("a[1]", 120, **series)], "--waivers", "waivers", status=1 - waived
    )
    assert ("now exact" in report["a[1]"].get("reason", "")) == waived


def test_a_waived_slowdown_does_not_excuse_a_missing_row(work):
    work.write("waivers", [{"row": "a", "reason": "slow", "until": "2999-01-01"}])
    compare(work, [row(), row("z")], [row("z")], "--waivers", "waivers", status=1)
    work.write("waivers", [{"row": "a", "reason": "retired", "verdict": "broken"}])
    assert compare(work, [row(), row("z")], [row("z")], "--waivers", "waivers").verdicts["a"] == "waived"


def test_new_and_widened_waivers_are_listed(work):
    old = [{"row": "kept", "reason": "r", "up-to": "5%"}, {"row": "widened", "reason": "r", "up-to": "5%"}]
    work.write("old/waivers", old)
    work.write(
        "waivers", [old[0], old[1] | {"up-to": "50%"}, {"row": "added", "reason": "why", "verdict": "broken"}]
    )
    review = compare(work, [row()], [row()], "--waivers", "waivers", "--base-dir", "old").review
    assert review == "New waiver for widened, up to 50%: r\nNew waiver for added, verdict broken: why"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("- row: a\n", 'waivers:1:3: a waiver needs a "row" and a "reason"'),
        ("- row: a\n  reason: r\n  upto: 5%\n", 'waivers:3:3: "upto": unknown key; did you mean "up-to"?'),
        ("- {row: a, reason: r, up-to: 5}", "not a percentage"),
        ("- {row: a, reason: r, params: [n]}", "a map"),
        ("row: a\n", "expected a list"),
    ],
)
def test_a_bad_waiver_is_named(work, text, words):
    work.write("waivers", "# none yet\n")
    compare(work, [row()], [row()], "--waivers", "waivers")
    work.write("waivers", text)
    assert (
        words
        in work.tool(
            "compare-results", "--base", "base", "--head", "head", "--waivers", "waivers", status=2
        ).err
    )


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--head f",
        "--head f --base f --golden f",
        "--head f --plan f --results .",
        "--head f --base f --update-golden",
        "--head f --base f --rules f",
        "--head f --base f --threshold 3",
        "--head f --history f --replay",
        "--store s --platform h100",
    ],
)
def test_options_that_make_no_sense_together_are_refused(work, options):
    work.write_rows("f", [row()])
    work.tool("upload-results", "--rows", "f", "--store", "s")
    assert not work.tool("compare-results", *options.split(), status=2).out


def test_a_failed_row_stands_only_for_the_cases_that_its_params_allow(work):
    base = [row(params={"m": m, "n": n}) for m in (1, 2, 3) for n in (1, 2)]
    failed = [{"row": "a", "status": "failed", "params": params} for params in ({"m": 1}, {"n": 2})]
    report = compare(work, base, [*failed, row(params={"m": 2, "n": 1})], status=1)
    missing = [series["params"] for series in report.series if "missing" in series.get("reason", "")]
    assert missing == [{"m": "3", "n": "1"}]


def test_a_node_tells_rows_apart_only_where_a_row_is_on_several(work):
    assert compare(work, [row(node="r1")], [row(node="r2")]).verdicts == {"a": "same"}
    report = compare(work, [row(node="r1"), row(node="r2")], [row(node="r2")], status=1)
    assert [(s["node"], s["verdict"]) for s in report.series] == [("r1", "broken"), ("r2", "same")]


@pytest.mark.parametrize(
    ("waiver", "advice"),
    [
        ({"row": "a"}, 'add "up-to"'),
        ({"row": "b*", "verdict": "broken"}, 'add "until"'),
        ({"row": "*", "verdict": "broken", "up-to": "5%"}, 'add "until"'),
    ],
)
def test_a_waiver_needs_a_bound(work, waiver, advice):
    work.write("waivers", [waiver | {"reason": "later"}])
    report = compare(work, [row(), row("b")], [row(value=200)], "--waivers", "waivers", status=1)
    assert report.verdicts == {"a": "slower", "b": "broken"}
    assert report.notes.startswith("waivers:2: the waiver has no bound")
    assert advice in report.notes


def test_a_waiver_for_a_small_loss_does_not_cover_one_of_unknown_size(work):
    base, head = [row(device="H100")], [row(value=5000, device="cpu")]
    work.write("waivers", [{"row": "a", "reason": "fp32", "up-to": "15%"}])
    assert "loss is unknown" in compare(work, base, head, "--waivers", "waivers", status=1)["a"]["reason"]
    work.write("waivers", [{"row": "a", "reason": "flaky", "verdict": "broken"}])
    compare(work, base, head, "--waivers", "waivers", status=1)
    work.write("waivers", [{"row": "a", "reason": "moved", "verdict": "incomparable", "until": "2999-01-01"}])
    assert compare(work, base, head, "--waivers", "waivers").verdicts == {"a": "waived"}


def test_a_metric_that_is_no_longer_first_stays_gated(work):
    report = compare(work, [row(), row(metric="p99")], [row(metric="p99"), row(value=200)], status=1)
    assert {series["metric"]: series["verdict"] for series in report.series} == {
        "time": "slower",
        "p99": "same",
    }
