"""Each view, and what they share."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from nights import imported, report
from selenium.webdriver.common.keys import Keys

HOSTILE = "=1+1</script><img src=x onerror=\"document.title='owned'\">\u2028&amp;'"


@pytest.fixture
def two_platforms(nights):
    def both(value):
        return report(value) + report(3 * value, row="kda-bwd")

    gpu = {"kda 64": both(1), "kda 512": both(8), "kda-a 64": report(2) + report(6, row="kda-a-bwd")}
    big = gpu | {"kda 64": both(0.5), "kda 512": "exit 3"}
    nights.repeat(2, gpu=gpu, big=big, rows=["${variant}", "${variant}-bwd"])


def test_an_empty_store_says_what_to_do(work, show):
    (work / "store").mkdir()
    assert "upload-results" in show().text()


def test_a_store_of_trials_offers_to_compare_them(nights, show):
    nights.run("--trial", gpu={"a 1": 1})
    assert "level" in show().click("main a").text("#aggregate")


def test_the_grid_has_platforms_across_and_a_backward_under_its_forward(two_platforms, show):
    page = show()
    assert page.texts(".grid thead th") == ["Row", "big", "gpu"]
    assert page.texts(".grid tbody th") == [
        "kda shape=512",
        "kda-bwd",
        "kda shape=64",
        "kda-bwd",
        "kda-a shape=64",
        "kda-a-bwd",
    ]
    assert page.texts(".grid tbody tr:first-child td") == ["✕ failed", "8 ms +0.0%"]


def test_verdicts_are_those_of_compare_results(work, show):
    levels = {
        "same": [1] * 9,
        "slower": [1] * 6 + [2] * 3,
        "suspect": [1] * 8 + [2],
        "faster": [2] * 7 + [1] * 2,
        "waived": [1] * 6 + [2] * 3,
    }
    imported(
        work,
        [[{"row": name, "value": values[night]} for name, values in levels.items()] for night in range(9)],
    )
    options = ["--waivers", work.write("waivers", [{"row": "waived", "up-to": "150%", "reason": "exact"}])]
    saved = csv.DictReader(io.StringIO(show("", *options).download(work / "saved")))
    assert (
        {row["row"]: row["verdict"] for row in saved}
        == work.compare("--store", "store", *options).verdicts
        == {name: name for name in levels}
    )


def test_a_partial_run_updates_its_rows_and_a_trial_none(nights, show):
    nights.run(gpu={"a 1": 1, "b 1": "exit 1"})
    nights.run("--variants", "b", gpu={"a 1": 9, "b 1": 2})
    nights.run("--trial", gpu={"a 1": 7, "b 1": 7})
    assert show().texts(".grid .value") == ["1 ms", "2 ms"]


def test_a_night_that_never_ran_is_noticed(work, show):
    imported(
        work,
        [[{"row": "a", "value": 1, "platform": "old"}]] + [[{"row": "a", "value": 1, "platform": "new"}]] * 5,
        days_ago=9,
    )
    assert [text.split("overdue ")[1][:26] for text in show().texts(".notice")] == [
        "The newest run is 10 days ",
        "old has not run since " + (datetime.now(UTC) - timedelta(days=15)).strftime("%Y"),
    ]


def test_a_retired_platform_is_not_overdue_until_that_is_undone(work, show):
    imported(
        work,
        [[{"row": "a", "value": 1, "platform": "old"}]] + [[{"row": "a", "value": 1, "platform": "new"}]] * 5,
    )
    work.tool("kernlap", "retire", "--platform", "old", "--store", "store")
    assert "overdue" not in show().text()
    work.tool("kernlap", "retire", "--platform", "old", "--store", "store", "--undo")
    assert "old has not run since" in show().text()


def test_a_row_that_is_long_gone_can_still_be_reached(work, show):
    imported(work, [[{"row": "old", "value": 7}]] + [[{"row": "a", "value": 1}]] * 2)
    assert "7 ms" in show().click("#earlier").click("#earlier-rows a").text()


def test_a_series_has_each_shape_its_events_and_the_keyboard(work, show):
    def night(number):
        changes = {"driver": "580" if number > 7 else "570", "revision": "2" if number > 11 else "1"}
        slow = {"status": "timeout", "reason": "hung"} if number == 4 else {"value": 12 if number > 7 else 10}
        return [
            {"row": "a", "params": {"n": 1}} | slow | changes,
            {"row": "a", "params": {"n": 2}, "value": 5},
        ]

    imported(work, [night(number) for number in range(14)])
    page = show("", "--repository", "https://forge.invalid/a/b.git")
    assert not any("/rows/" in url for url in page.requests())
    page.click(".cell")
    assert len(page.all(".chart canvas")) == 2
    events = page.text(".card details")
    for words in (
        "revision c11..c12 from 1 to 2",
        "driver c7..c8 from 570 to 580",
        "slower +20.0% c7..c8",
        "timeout c3..c4 hung",
    ):
        assert words in events
    page.all(".chart")[0].send_keys(Keys.HOME, Keys.ARROW_RIGHT)
    assert page.texts(".readout")[0].startswith("10 ms in run r1,")
    assert page.all(".readout a")[0].get_attribute("href") == "https://forge.invalid/a/b/commit/c1"


def test_any_two_runs_and_a_mean_that_keeps_its_signs(nights, show):
    nights.run(gpu={"a 1": 100, "b 1": 100, "c 1": 100, "gone 1": 1000})
    pull_request = {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_HEAD_REF": "topic"}
    nights.run(gpu={"a 1": 101, "b 1": report(0.101, unit="s"), "c 1": 50}, env=pull_request)
    page = show("view=compare").choose("head", "pull request")
    assert "−20.1%, better, by the geometric mean of the 3 series" in page.text("#aggregate")
    assert "1 only in base" in page.text("#aggregate")
    assert "−20.1%" in page.open(page.address()).text("#aggregate")


def test_two_platforms_by_what_both_have(two_platforms, show):
    page = show("view=compare").choose("base-platform", "gpu").choose("head-platform", "big")
    assert "−29.3%, better, by the geometric mean of the 4 series" in page.text("#aggregate")
    assert "2 failed" in page.text("#aggregate")


def test_a_timeout_is_seen_coming(nights, show):
    for minutes in (40, 45, 50, 55, 60):
        nights.run(gpu={"a 1": 1}, seconds=60 * minutes)
    page = show("view=capacity")
    assert page.text(".card h3") == "gpu-a suite ? growing"
    assert "1h00m of 1h40m (60%). At its recent growth it reaches the limit in about 8 runs." in page.text()


def test_a_sweep_as_lines_and_as_a_heat_map(two_platforms, show):
    page = show("view=sweeps")
    assert page.all(".chart canvas")
    page.choose("form", "heat map")
    assert not page.all(".chart")
    assert page.texts("#sweep tr") == ["shape 64 512", "big 0.5 ms ✕ failed", "gpu 1 ms 8 ms"]
    assert (
        len(
            {
                cell.value_of_css_property("background-color")
                for cell in page.all("#sweep tbody tr:last-child td")
            }
        )
        == 2
    )


def test_search_and_filters_are_in_the_address(two_platforms, show):
    page = show().choose("platform", "gpu")
    page.all("main")[0].send_keys("/")
    page.press("bwd 512")
    assert page.texts(".grid .value") == ["24 ms"]
    assert page.driver.switch_to.active_element.get_attribute("id") == "search"
    assert page.open(page.address()).texts(".grid .value") == ["24 ms"]
    assert page.all("#search")[0].get_attribute("value") == "bwd 512"
    assert page.open().click("#tally-broken").texts(".grid .value") == ["✕ failed"] * 2


def test_a_large_overview_loads_a_page_and_searches_them_all(work, show):
    rows = [{"row": f"kernel-{number:05}-{'x' * 60}", "value": 1} for number in range(14000)]
    imported(work, [[*rows, {"row": "zzz", "status": "crashed"}]])
    page = show()
    assert "zzz" in page.text("#problems")
    loaded = [
        page.site / url.removeprefix(page.site.as_uri() + "/").partition("?")[0]
        for url in page.requests()
        if url.startswith("file:")
    ]
    assert (
        sum(path.stat().st_size for path in loaded)
        < 2_000_000
        < sum(path.stat().st_size for path in page.site.glob("data/c*.js"))
    )
    assert len(page.open("q=kernel-13999").all(".cell")) == 1


def test_a_hostile_name_stays_text_everywhere(work, show):
    place = dict.fromkeys(["suite", "platform", "row", "unit", "metric", "branch", "device"], HOSTILE) | {
        "better": "lower"
    }

    def night(number):
        run = {"run": HOSTILE + str(number), "commit": f"{number}{HOSTILE}", "driver": HOSTILE + str(number)}
        failed = {"params": {"__proto__": HOSTILE}, "status": "failed", "reason": HOSTILE}
        return [place | run | {"params": {"__proto__": "1"}, "value": 1}, place | run | failed]

    imported(work, [night(0), night(1)])
    page = show("", "--title", HOSTILE)
    series = page.all(".cell")[0].get_attribute("href").partition("#")[2]
    for address in ("", series, "view=compare", "view=sweeps"):
        assert "<img src=x" in page.open(address).text()
        assert not page.all("img")
        assert page.driver.title != "owned"
    saved = list(csv.reader(io.StringIO(page.open().download(work / "saved"), newline="")))
    assert saved[1][0] == "'" + HOSTILE
    assert not any(field.startswith("=") for row in saved for field in row)


def test_a_runs_address_is_linked_only_if_it_is_on_the_web(nights, show):
    nights.run(gpu={"a 1": "exit 1"}, env={"GITHUB_SERVER_URL": "javascript:alert(1)//"})
    page = show()
    assert "run 1" in page.text()
    assert not page.all("a[href^=javascript]")


def test_the_theme_is_switched_and_remembered(two_platforms, show):
    page = show()
    light = page.all("body")[0].value_of_css_property("background-color")
    dark = page.click("#theme").open().all("body")[0].value_of_css_property("background-color")
    assert dark != light


def test_a_page_that_is_open_during_a_rebuild_says_so(work, two_platforms, show):
    page = show()
    work.tool("build-dashboard", "--store", "store", "--out", "site")
    assert "Reload" in page.click("#view-Compare").text()


def test_a_broken_row_is_not_pushed_off_the_first_page_by_lesser_problems(work, show):
    def rows(value):
        return [{"row": f"kernel-{number}-{'x' * 200}", "value": value} for number in range(5000)]

    imported(work, [rows(1), [*rows(2), {"row": "zzz", "status": "crashed"}]])
    page = show()
    assert (page.site / "data/cells-1.js").exists()
    assert page.texts("#problems tbody tr")[0].startswith("✕ broken zzz")


def test_a_dispatch_of_one_row_does_not_hide_that_the_nightly_stopped(work, nights, show):
    place = {"suite": "suite", "platform": "gpu", "params": {"shape": "1"}, "value": 1}
    imported(work, [[place | {"row": "a"}, place | {"row": "b"}]], days_ago=9)
    nights.run("--variants", "a", gpu={"a 1": 1, "b 1": 1})
    assert "suite on gpu has not run in full since" in show().text(".notice")


def test_an_overdue_platform_is_noticed_beyond_the_first_page(work, show):
    rows = [{"row": f"kernel-{number}-{'x' * 200}", "value": 1, "platform": "new"} for number in range(5000)]
    imported(work, [[{"row": "zzz", "value": 1, "platform": "old"}], [], [], [], rows])
    page = show()
    assert (page.site / "data/cells-1.js").exists()
    assert "old has not run since" in page.text(".notice")


def test_what_the_gate_says_of_a_whole_run_is_shown(work, show):
    imported(work, [[{"row": f"k{row}", "value": value} for row in range(8)] for value in (1, 1, 1, 1, 2)])
    assert "Run r4: 8 of 8 series got worse at once" in show().text(".notice")


def test_a_skipped_or_waived_row_is_not_said_to_be_there(work, nights, show):
    nights.run(gpu={"a 1": 1, "b 1": 1, "c 1": 1})
    nights.run(gpu={"a 1": 1, "b 1": 1, "c 1": "exit 1"}, skips={"b": "no fp8"})
    page = show(
        "", "--waivers", work.write("waivers", [{"row": "c", "verdict": "broken", "reason": "known"}])
    )
    assert "No problems, apart from 1 waived and 1 skipped." in page.text()


def test_a_benchmark_that_skips_itself_is_broken(nights, show):
    nights.run(gpu={"a 1": 1, "b 1": 1})
    nights.run(gpu={"a 1": 1, "b 1": report(1, status="skipped", reason="no fp8")})
    text = show().text()
    assert "1 ✕ broken" in text
    assert "no fp8" in text


def test_the_gates_metrics_can_be_named(work, show):
    def night(memory):
        return [
            {"row": "a", "value": 1},
            {"row": "a", "metric": "memory", "value": memory, "unit": "MB", "better": "lower"},
        ]

    imported(work, [night(memory) for memory in (5, 5, 5, 5, 10, 10)])
    options = ["--metrics", "time,memory"]
    work.compare("--store", "store", *options, status=1)
    page = show("", *options)
    assert page.text("#incidents tbody").startswith("▼ slower a memory +100.0%")
    assert page.click("#incidents a").click("#casualties a").text(".card h3") == "a ▼ slower +100.0%"
    assert page.choose("metric", "time").text(".card h3") == "a = same +0.0%"


def test_platforms_that_each_have_their_own_runs(work, show):
    times = [("h100", 4), ("b200", 2), ("h100", 4), ("b200", 2)]
    imported(work, [[{"row": "a", "platform": platform, "value": value}] for platform, value in times])
    page = show("view=compare")
    assert "From run r1," in page.text()
    page.choose("base", "r2 · h100")
    assert "From h100 in run r2," in page.text()
    assert "−50.0%, better" in page.text("#aggregate")


def test_between_platforms_no_node_stands_for_its_fleet(work, show):
    rows = [
        {"row": "a", "platform": "old", "node": "n0", "value": 4},
        {"row": "a", "platform": "new", "node": "n1", "status": "crashed"},
        {"row": "a", "platform": "new", "node": "n2", "value": 2},
        {"row": "a", "platform": "new", "node": "n3", "value": 1},
    ]
    imported(work, [rows])
    page = show("view=compare&base-platform=old&head-platform=new")
    assert "no measurement in common" in page.text("#aggregate")
    assert "1 crashed" in page.text("#aggregate")
    assert "−50.0%, better" in page.choose("head-platform", "n2").text("#aggregate")


def test_a_sweep_shows_a_point_that_went_missing(work, show):
    rows = [{"row": "a", "params": {"n": n}, "value": n} for n in (1, 2, 3)]
    imported(work, [rows, rows[:2]])
    assert show("view=sweeps").texts("#sweep tr") == ["n 1 2 3", "time 1 ms 2 ms ✕ missing"]


def test_a_sweep_whose_axes_move_together_is_shown_in_parts(work, show):
    imported(work, [[{"row": "a", "params": {"m": n, "n": n}, "value": 1} for n in range(300)]])
    page = show("view=sweeps")
    assert len(page.texts("#sweep td")) == 100 * 100
    assert "200 left" in page.text("#more-lines")
    assert len(page.download(work / "saved").splitlines()) == 1 + 300


def test_a_value_in_an_earlier_unit_keeps_it(work, show):
    imported(
        work, [[{"row": "a", "metric": "speed", "value": 7, "unit": unit}] for unit in ("tok/s", "GB/s")]
    )
    page = show().click(".cell")
    page.all(".chart")[0].send_keys(Keys.HOME)
    assert page.text(".readout").startswith("7 tok/s")
    saved = csv.DictReader(io.StringIO(page.download(work / "saved")))
    assert [row["unit"] for row in saved] == ["tok/s", "GB/s"]


def test_the_tallies_follow_the_filters(two_platforms, show):
    page = show("platform=gpu")
    assert page.texts(".tallies a") == ["0 broken", "0 slower", "6 = same"]
    assert page.click("#tally-same").text("#tally-same") == "6 = same"


def test_a_chart_leaves_the_browser_its_back_key(two_platforms, show):
    page = show("view=capacity")
    press = """return document.querySelector(".chart").dispatchEvent(
        new KeyboardEvent("keydown", {key: "ArrowLeft", altKey: arguments[0], cancelable: true}))"""
    assert [page.driver.execute_script(press, alt) for alt in (False, True)] == [False, True]


def test_a_short_time_in_seconds_is_shown_in_a_smaller_unit(work, show):
    imported(work, [[{"row": "a", "value": 2.02e-5, "unit": "s"}]])
    assert show().text(".grid .value") == "20.2 us"


def test_a_rerun_clears_a_failure_that_had_the_units_name(nights, show):
    def fast(variant):
        return report(1, row=f"{variant}-fast")

    nights.run(gpu={"a 1": fast("a"), "b 1": fast("b") + "exit 1"}, rows=["${variant}-fast"])
    assert "broken b shape=1" in show().text("#incidents")
    nights.run("--variants", "b", gpu={"b 1": fast("b")}, rows=["${variant}-fast"])
    assert "No problems" in show().text()


def test_zeros_and_negative_values_stay_out_of_the_mean(work, show):
    nights = [{"a": 1, "zero": 0, "negative": -1}, {"a": 2, "zero": 0, "negative": -2}]
    imported(work, [[{"row": row, "value": value} for row, value in night.items()] for night in nights])
    assert "+100.0%, worse, by the geometric mean of the 1 series" in show("view=compare").text("#aggregate")
