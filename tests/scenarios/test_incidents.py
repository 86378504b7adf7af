"""A slowdown fails once because the store records that it was told, whatever order its runs arrive in."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from projects import Project

QUIET = 8
YOUNG_SERIES = [10, 10.02, 9.99, 10.01, 30, 30.05, 10.02, 10, 10.01]


class Nightly:
    """Plans, runs, stores and judges as a workflow does. A night's methods return whether it is red."""

    def __init__(self, work, *gate):
        self.work, self.gate, self.count = work, list(gate), 0
        self.describe()
        self.nights(*[10] * QUIET)

    def describe(self, **keys):
        command = """echo '{"value": '$(cat cost)', "unit": "ms"}' >> "$KERNLAP_RESULTS" """
        self.work.write("suite.yml", {"command": command, "variants": ["gemm"]} | keys)

    def measure(self, name, value, *options):
        self.work.write("cost", str(value))
        self.work.tool("compute-matrix", "suite.yml", "--run", name, "--out", f"{name}.json", *options)
        self.work.start_shard(plan=f"{name}.json", out=name).communicate(timeout=120)

    def upload(self, name):
        self.work.tool("upload-results", "--plan", f"{name}.json", "--results", name, "--store", "store")

    def judge(self, name, *options):
        head = ["--plan", f"{name}.json", "--results", name, "--store", "store", "--format", "json"]
        process = self.work.start("compare-results", *head, *self.gate, *options)
        out, err = process.communicate(timeout=120)
        assert process.returncode in (0, 1), err
        self.series = json.loads(out)["series"][0]
        return process.returncode == 1

    def next_name(self):
        self.count += 1
        return f"n{self.count}"

    def night(self, value, name=None, *options):
        name = name or self.next_name()
        self.measure(name, value, *options)
        self.upload(name)
        return self.judge(name)

    def nights(self, *values):
        return [self.night(value) for value in values]

    def rerun(self, name, value):
        (self.work / name).rename(self.work / f"{name}-{random.getrandbits(32)}")
        return self.night(value, name)

    def states(self):
        return [incident["state"] for incident in ledger(self.work).get("incidents", [])]


def ledger(work):
    return json.loads(work.git("show", "refs/kernlap/ledger:ledger.json"))


def daily(values, days_ago=0, **fields):
    last = datetime.now(UTC) - timedelta(days=days_ago + 1)
    dates = [last - timedelta(days=len(values) - 1 - i) for i in range(len(values))]
    return [
        {"row": "a", "value": value, "run": f"d{date:%Y%m%d}", "date": f"{date:%Y-%m-%d}"} | fields
        for value, date in zip(values, dates, strict=True)
    ]


def import_rows(work, rows):
    work.tool("upload-results", "--rows", work.write_rows("rows", rows), "--store", "store")


def test_a_slowdown_opens_fails_once_and_recovers(work):
    nightly = Nightly(work)
    assert nightly.nights(20, 20, 20) == [False, True, False]
    assert nightly.states() == ["open"]
    assert "No new slowdown: 1 still slower" in work.tool("compare-results", "--store", "store").out
    assert nightly.nights(10, 10) == [False, False]
    assert (nightly.series["verdict"], nightly.states()) == ("same", ["recovered"])


def test_a_night_whose_verdict_was_lost_is_made_up_for(work):
    nightly = Nightly(work)
    for name in ("lost1", "lost2", "lost3"):
        nightly.measure(name, 20)
        nightly.upload(name)
    assert nightly.judge("lost3", "--dry-run")
    assert nightly.nights(20, 20) == [True, False]
    assert nightly.series["since"] == "lost1"


def test_a_night_that_is_run_again_keeps_its_place_and_its_colour(work):
    nightly = Nightly(work)
    assert nightly.nights(20, 20, 20, 5, 5, 5) == [False, True, False, False, False, False]
    assert [nightly.rerun(f"n{QUIET + i}", value) for i, value in [(0, 10), (2, 20), (3, 20)]] == [
        False,
        True,
        False,
    ]
    assert nightly.states() == ["recovered"]


def test_a_trial_uses_up_no_red(work):
    nightly = Nightly(work)
    assert not nightly.night(20)
    assert nightly.night(20, "trial", "--trial")
    assert nightly.nights(20, 20) == [True, False]


def test_a_trial_is_promised_no_sequel(work):
    Nightly(work).night(20, "t", "--trial")
    report = work.tool("compare-results", "--plan", "t.json", "--results", "t", "--store", "store").out
    assert "no later run confirms it" in report


def test_a_second_step_is_an_incident_of_its_own(work):
    nightly = Nightly(work)
    assert nightly.nights(*[20] * 6, 30, 30) == [False, True, *[False] * 5, True]
    assert (nightly.series["since"], nightly.series["change"]) == (f"n{QUIET + 7}", 0.5)
    assert "200.0% worse in all" in nightly.series["reason"]
    assert nightly.states() == ["open", "open"]


def test_a_slowdown_that_is_reverted_and_lands_again_fails_again(work):
    nightly = Nightly(work)
    assert nightly.nights(20, 20, 20, 10, 10) == [False, True, False, False, False]
    assert nightly.nights(*[20] * 8) == [*[False] * 6, True, False]
    assert (nightly.series["since"], nightly.states()) == (f"n{QUIET + 6}", ["recovered", "open"])


def test_a_waiver_that_is_outgrown_or_runs_out_fails_every_night(work):
    work.write("waivers", [{"row": "gemm", "up-to": "105%", "reason": "exact now"}])
    nightly = Nightly(work, "--waivers", "waivers")
    assert nightly.nights(20.2, 20.2, 20.2, 20.7, 20.2) == [False] * 5
    assert nightly.states() == ["waived"]
    assert nightly.nights(20.6, 20.6, 20.6, 20.6) == [False, True, True, True]
    work.write("waivers", [{"row": "gemm", "until": "2020-01-01", "reason": "exact now"}])
    assert nightly.nights(20.6, 20.6) == [True, True]
    work.write("waivers", [])
    assert nightly.nights(20.6) == [False]


def test_taking_away_the_waiver_of_a_slowdown_that_never_failed_fails_once(work):
    work.write("waivers", [{"row": "gemm", "up-to": "150%", "reason": "exact now"}])
    nightly = Nightly(work, "--waivers", "waivers")
    assert nightly.nights(20, 20, 20) == [False] * 3
    work.write("waivers", [])
    assert nightly.nights(20, 20) == [True, False]


@pytest.mark.parametrize("change", [{"revision": "2"}, {"variants": ["other"]}])
def test_a_declared_change_ends_an_incident(work, change):
    nightly = Nightly(work)
    nightly.nights(20, 20)
    nightly.describe(**change)
    assert not nightly.night(20)
    assert nightly.states() == ["ended"]


def test_an_incident_follows_its_series_to_a_new_axis(work):
    nightly = Nightly(work)
    nightly.nights(20, 20)
    nightly.describe(axes={"workers": [1]})
    assert not nightly.night(20)
    assert nightly.series["verdict"] == "slower"
    assert [incident["params"] for incident in ledger(work)["incidents"]] == [{"workers": "1"}]


def test_an_imported_past_is_no_news_and_does_not_age_out(work):
    import_rows(work, daily([10] * 8 + [20] * 5, days_ago=200))
    since = work.compare("--store", "store")["a"]["since"]
    import_rows(work, daily([20] * 199, days_ago=1))
    series = work.compare("--store", "store")["a"]
    assert (series["verdict"], series["since"], series["change"]) == ("slower", since, 1)


def test_imported_nights_that_come_late_fail_once_the_gate_watches(work):
    import_rows(work, daily([10] * 8, days_ago=4))
    work.compare("--store", "store")
    import_rows(work, daily([20] * 4))
    work.compare("--store", "store", status=1)


def test_a_store_that_cannot_be_written_fails_again_and_says_why(work):
    nightly = Nightly(work)
    nightly.night(20)
    (work / "store/refs/kernlap/ledger.lock").mkdir()
    nightly.measure("second", 20)
    nightly.upload("second")
    assert "will fail again" in work.compare("--store", "store", status=1).notes
    (work / "store/refs/kernlap/ledger.lock").rmdir()
    assert nightly.nights(20, 20) == [True, False]


def test_a_run_from_the_future_is_dated_when_it_is_stored(work):
    import_rows(work, [*daily([10] * 3), {"row": "a", "value": 10, "run": "ahead", "date": "2099-01-01"}])
    dates = [
        json.loads(line)["date"] for line in work.tool("convert-results", "--store", "store").out.splitlines()
    ]
    assert abs(datetime.fromisoformat(dates[-1]) - datetime.now(UTC)) < timedelta(hours=1)


@pytest.mark.parametrize("seed", range(6))
def test_a_lasting_slowdown_fails_exactly_once_however_its_nights_arrive(work, seed):
    chance = random.Random(seed)
    nightly = Nightly(work)
    landing = [10] * chance.randrange(3) + [20] * 10
    # A slow night that is reverted at once comes first, and a lucky one in the middle.
    values = [20, 10, 10, 10, 10] + landing[:-4] + [10] + landing[-4:]
    stored, late, red = {}, {}, set()

    def store(name, value):
        nightly.upload(name)
        stored[name] = value
        if chance.random() < 0.8 and nightly.judge(name):
            red.add(name)

    for value in values:
        name = nightly.next_name()
        nightly.measure(name, value)
        if chance.random() < 0.3:
            late[name] = value
        else:
            store(name, value)
        if late and chance.random() < 0.4:
            name = chance.choice(sorted(late))
            store(name, late.pop(name))
        if chance.random() < 0.2:
            nightly.night(chance.choice([10, 20, 40]), f"trial{nightly.count}", "--trial")
        if stored and chance.random() < 0.3:
            name = chance.choice(sorted(stored))
            is_red = nightly.rerun(name, stored[name])
            assert is_red or name not in red
            red |= {name} if is_red else set()
    for name in list(late):
        store(name, late[name])
    red |= {"last"} if nightly.night(20, "last") else set()
    assert len(red) == 1
    assert nightly.series["verdict"] == "slower"


def test_a_run_of_an_older_commit_is_a_trial(work):
    suite = {
        "command": """echo '{"value": '$(cat cost)', "unit": "ms"}' >> "$KERNLAP_RESULTS" """,
        "variants": ["a"],
    }
    project = Project(work, {"kernlap.yml": suite, "cost": "20"})
    old = project.git("rev-parse", "HEAD")
    for _ in range(4):
        project.commit({"cost": "10"})
        project.judge("run")
    project.git("checkout", "-q", "-B", "main", old)
    for _ in range(2):
        assert "is a trial, as its commit is older" in project.judge("run").notes
    assert " 4 " in project.kernlap("show").out


def test_an_old_night_that_is_repeated_by_hand_is_not_judged_against_later_ones(work):
    command = """echo '{"value": '$(cat cost)', "unit": "ms"}' >> "$KERNLAP_RESULTS" """
    project = Project(work, {"kernlap.yml": {"command": command, "variants": ["a"]}, "cost": "20"})
    work.env["PATH"] = f"{work.build}/bin:{work.env['PATH']}"

    def night(name, out):
        head = f"--plan ../plan.json --results ../{out} --store ../store"
        project.shell(
            f"compute-matrix kernlap.yml --run {name} --out ../plan.json"
            f" && run-shard --plan ../plan.json --shard all --out ../{out} && upload-results {head}"
        )

    for number, cost in enumerate([20] * 4 + [10] * 4):
        project.commit({"cost": str(cost), "number": str(number)})
        night(f"n{number}", f"n{number}")
    project.git("checkout", "-q", "main~4")
    night("n3", "again")
    assert [row["run"] for row in work.rows("--store", "store") if row.get("trial")] == ["n3"]
    for head in ["--run", "n3"], ["--plan", "plan.json", "--results", "again"]:
        assert work.compare("--store", "store", *head).verdicts == {"a": "same"}


def test_a_branch_that_the_suite_names_has_a_history_of_its_own(work):
    command = """echo '{"value": '$(cat cost)', "unit": "ms"}' >> "$KERNLAP_RESULTS" """
    suite = {"command": command, "variants": ["a"], "branches": ["release-*"]}
    project = Project(work, {"kernlap.yml": suite, "cost": "10"})
    project.judge("run")
    project.git("checkout", "-q", "-b", "feature")
    assert "is a trial" in project.kernlap("run").err
    project.git("checkout", "-q", "-b", "release-1")
    for cost, status in [(30, 0)] * 5 + [(60, 0), (60, 1)]:
        project.commit({"cost": str(cost)})
        assert project.judge("run", "--no-confirm", status=status)["a"]["suite"] == "kernlap@release-1"
    project.git("checkout", "-q", "main")
    assert project.judge("run").verdicts == {"a": "same"}


def test_a_discarded_run_leaves_every_baseline_until_that_is_undone(work):
    nightly = Nightly(work)
    nightly.nights(20, 20)
    for name in ("n9", "n10"):
        work.tool("kernlap", "discard", name, "--store", "store", "--reason", "a fan had failed")
    assert "run n8" in work.compare("--store", "store").notes
    assert not nightly.night(20)
    assert (nightly.series["verdict"], nightly.states()) == ("suspect", ["ended"])
    assert "a fan had failed" in work.compare("--store", "store", "--run", "n9").notes
    assert len(work.tool("convert-results", "--store", "store").out.splitlines()) == QUIET + 3
    for name in ("n9", "n10"):
        work.tool("kernlap", "discard", name, "--store", "store", "--undo")
    assert not nightly.night(20)
    assert (nightly.series["since"], nightly.states()) == ("n9", ["open"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["discard", "first"], "with --reason"),
        (["discard", "frist", "--reason", "x"], 'did you mean "first"'),
        (["discard", "first", "--undo"], "has not been discarded"),
        (["discard", "twice", "--reason", "x"], "choose one with --commit"),
        (["discard", "pull", "--reason", "x"], "is a trial"),
        (["retire"], "say what to retire"),
        (["retire", "--platform", "h10"], 'did you mean "h100"'),
        (["retire", "--platform", "h100", "--undo"], "has not been retired"),
    ],
)
def test_what_cannot_be_discarded_or_retired_is_explained(work, words, message):
    runs = [
        {"run": "first"},
        {"run": "twice", "commit": "aa"},
        {"run": "twice", "commit": "bb"},
        {"run": "pull", "trial": True},
    ]
    import_rows(work, [{"row": "a", "value": 1, "platform": "h100"} | run for run in runs])
    assert message in work.tool("kernlap", *words, "--store", "store", status=2).err


def test_a_young_series_is_not_blinded_by_its_first_slowdown_and_its_fix(work):
    rows = [{"run": f"r{n}", "row": "gemm", "value": value} for n, value in enumerate(YOUNG_SERIES)]
    bands = []
    for count in range(6, len(rows) + 1):
        history = work.write_rows("history", rows[:count])
        series = work.compare("--history", history, status=int(count == 6))["gemm"]
        bands.append(series["high"])
        if count == 7:
            assert abs(series["change"]) < 0.01 and "back at its old level" in series["reason"]
        if count == 8:
            assert series["verdict"] == "same" and series["reason"] == "it has recovered"
    assert max(bands) < 0.04
