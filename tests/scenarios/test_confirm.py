"""History nominates, and pairs against an older commit convict or acquit the same night."""

import json
import shlex
import shutil

import pytest
from suspects import QUIET, Library, culprits, failures
from trace_samples import kernel, trace
from workspace import Report


def settled(work, *args, **keys):
    library = Library(work, *args, **keys)
    library.nights(QUIET)
    return library


@pytest.fixture
def library(work):
    return settled(work)


def states(library):
    return [(incident["kind"], incident["state"]) for incident in library.incidents()]


def test_a_slowdown_fails_its_first_night_with_its_culprit_and_no_other_night(library):
    assert (library.take_count("builds"), library.take_count("processes")) == (QUIET, QUIET)
    guilty = library.land({"cost": "110"}, "Unroll less (#12)")
    before = library.git("status", "--porcelain"), library.git("branch")
    first = library.night()["gemm"]
    assert (first["verdict"], first["fails"], first["confirmed"]) == ("slower", True, True)
    (culprit,) = first["culprits"]
    assert culprit["commits"] == [guilty] and culprit["change"] == pytest.approx(0.1)
    assert (culprit["subject"], culprit["pull_request"], culprit["files"]) == (
        "Unroll less (#12)",
        12,
        ["cost"],
    )
    assert (library.git("status", "--porcelain"), library.git("branch")) == before

    library.take_count("builds")
    later = library.nights(3)
    assert failures(later) == [False] * 3 and culprits(later[-1]) == [[guilty]]
    assert library.take_count("builds") == 3
    assert all("worse again" not in series["reason"] for series in later)
    reproduced = library.judge(*shlex.split(culprit["reproduce"])[1:], status=1)
    assert reproduced["gemm"]["change"] == pytest.approx(0.1)


def test_a_slowdown_in_a_series_third_run_is_confirmed_in_its_fourth(work):
    library = Library(work)
    library.nights(2)
    guilty = library.land({"cost": "200"})
    nights = library.nights(2)
    assert failures(nights) == [False, True] and culprits(nights[1]) == [[guilty]]


def test_a_first_night_above_its_pairs_is_not_called_a_second_step(work):
    library = settled(work, command='bash bench.sh; echo 100 > "$MACHINE/percent"')
    library.land({"cost": "200"})
    library.set_machine(120)
    night = library.night()["gemm"]
    assert night["fails"] and "worse again" not in night["reason"]


def test_a_suite_with_nothing_to_build_can_say_so_as_init_advises(work):
    library = settled(work, "cost", setup="true")
    library.set_machine(150)
    nights = library.nights(3)
    assert not any(failures(nights)) and "shifted" in [series["verdict"] for series in nights]


def test_a_second_step_a_fix_and_a_second_landing_each_have_their_own_night(library):
    first = library.land({"cost": "110"})
    assert culprits(library.night()["gemm"]) == [[first]]
    second = library.land({"cost": "130"})
    night = library.night()["gemm"]
    assert night["fails"] and culprits(night) == [[second]]
    library.land({"cost": "100"})
    assert not any(failures(library.nights(6)))
    assert states(library) == [("slowdown", "recovered")] * 2
    again = library.land({"cost": "110"})
    night = library.night()["gemm"]
    assert night["fails"] and culprits(night) == [[again]]


def test_a_slower_machine_is_a_shift_which_resets_the_level(library):
    library.set_machine(130)
    library.work.env["OMP_NUM_THREADS"] = "2"
    nights = library.nights(3)
    assert [series["verdict"] for series in nights] == ["suspect", "shifted", "same"]
    assert not any(failures(nights)) and "against" in nights[0]["reason"]
    assert states(library) == [("shift", "open")]
    guilty = library.land({"cost": "110"})
    assert culprits(library.night()["gemm"]) == [[guilty]]


def test_a_shift_says_what_changed_and_fails_only_when_strict(work):
    work.env["OMP_NUM_THREADS"] = "8"
    library = settled(work)
    library.set_machine(130)
    work.env["OMP_NUM_THREADS"] = "2"
    shifted = library.nights(2, "--strict")[-1]
    assert (shifted["verdict"], shifted["fails"]) == ("shifted", True)
    assert "OMP_NUM_THREADS changed from 8 to 2" in shifted["reason"]


def test_a_shift_neither_takes_a_slowdown_past_its_waiver_nor_hides_its_fix(library):
    library.land({"cost": "110"})
    library.night()
    library.commit({".github/benchmark-waivers.yml": [{"row": "gemm", "up-to": "15%", "reason": "safer"}]})
    library.night()
    library.set_machine(150)
    library.nights(2)
    assert [series["verdict"] for series in library.nights(2)] == ["waived"] * 2
    library.land({"cost": "100"})
    library.nights(4)
    assert states(library) == [("slowdown", "recovered"), ("shift", "open")]


def test_a_slowdown_on_the_night_of_a_shift_has_the_size_that_pairs_give_it(library):
    library.set_machine(150)
    library.land({"cost": "110"})
    nights = library.nights(3)
    assert failures(nights) == [True, False, False]
    assert nights[-1]["change"] == pytest.approx(0.1, abs=0.001)


def test_pairs_do_not_acquit_a_suite_that_does_not_build_itself(work):
    work.write("machine/installed", "100")
    library = settled(work, '"$MACHINE/installed"', setup=None)
    library.land({"cost": "200"})
    work.write("machine/installed", "200")
    nights = library.nights(3)
    assert failures(nights) == [False, True, False]
    assert "cannot acquit: the suite has no `setup`" in nights[1]["reason"] and "confirmed" not in nights[1]


def test_pairs_convict_a_suite_that_has_nothing_to_build(work):
    library = settled(work, "cost", setup=None)
    guilty = library.land({"cost": "110"})
    assert culprits(library.night()["gemm"]) == [[guilty]]


def test_historys_verdict_stands_where_the_old_commit_no_longer_builds(work):
    library = settled(work, setup='[ ! -e "$MACHINE/new-compiler" ] || [ -e ported ]; cp cost built')
    work.write("machine/new-compiler", "")
    library.land({"ported": "", "cost": "150"})
    nights = library.nights(2)
    assert failures(nights) == [False, True]
    assert "could not be measured: setup failed" in nights[1]["reason"]


def test_after_a_force_push_a_slowdown_is_confirmed_and_no_commit_is_named(library):
    library.git("reset", "-q", "--hard", f"HEAD~{QUIET}")
    library.commit({"cost": "120"})
    night = library.night()["gemm"]
    assert night["fails"] and night["confirmed"] and not culprits(night) and "force-push" in night["reason"]


def test_a_unit_that_is_too_long_for_the_budget_is_left_to_history(work):
    library = settled(work, command="sleep 0.2; bash bench.sh")
    library.land({"cost": "150"})
    library.take_count("builds")
    nights = library.nights(2, "--confirm-time", "1s")
    assert failures(nights) == [False, True] and "do not fit in the 1s" in nights[1]["reason"]
    assert library.take_count("builds") == 2


@pytest.mark.parametrize(("option", "red"), [("--no-confirm", [False, True]), ("--no-bisect", [True, False])])
def test_confirming_and_bisecting_can_be_switched_off(library, option, red):
    library.land({"cost": "150"})
    nights = library.nights(2, option)
    assert failures(nights) == red and not any(map(culprits, nights))


def test_what_a_waiver_covers_is_not_measured_again(library):
    waiver = {"row": "gemm", "up-to": "15%", "reason": "safer"}
    library.land({"cost": "110", ".github/benchmark-waivers.yml": [waiver]})
    library.take_count("builds")
    assert not any(failures(library.nights(3)))
    assert library.take_count("builds") == 3


def test_rows_that_one_commit_slowed_share_its_builds(work):
    def builds_for(variants):
        for name in ("my project", "store", "home"):
            shutil.rmtree(work / name, ignore_errors=True)
        library = settled(work, variants=variants)
        guilty = library.land({"cost": "120"})
        library.take_count("builds")
        assert [culprits(series) for series in library.night().series] == [[[guilty]]] * len(variants)
        return library.take_count("builds")

    assert builds_for(["gemm", "scan", "norm"]) == builds_for(["gemm"])


@pytest.mark.parametrize("fault", ["crashes-gemm", "unbuildable"])
def test_a_row_that_broke_is_bisected_once_and_its_incident_ends_with_the_fix(library, fault):
    guilty = library.land({fault: ""})
    first = library.night()["gemm"]
    assert first["verdict"] == "broken" and culprits(first) == [[guilty]]
    library.take_count("builds")
    second = library.night()["gemm"]
    assert second["fails"] and culprits(second) == [[guilty]] and second["since"] == first["since"]
    assert library.take_count("builds") == 1
    library.git("rm", "-q", fault)
    assert not library.night()["gemm"]["fails"]
    assert states(library) == [("broken", "recovered")]


def test_a_row_that_the_machine_broke_blames_no_commit(library):
    (library.work / "machine/percent").unlink()
    broken = library.night()["gemm"]
    assert broken["verdict"] == "broken" and not culprits(broken) and not broken.get("confirmed")


def test_a_setup_that_fails_by_chance_blames_no_commit(work):
    flaky = 'if [ -e latest ] && rm "$(ls "$MACHINE"/outage-* | head -1)"; then exit 1; fi'
    library = Library(work, setup=f"{flaky}; cp cost built")
    library.night()
    for outage in ("of-the-night", "of-the-pairs"):
        work.write(f"machine/outage-{outage}", "")
    library.write({"latest": ""})
    broken = library.night()["gemm"]
    assert broken["verdict"] == "broken" and not culprits(broken) and not broken.get("confirmed")


def test_a_benchmark_that_fails_on_either_side_in_turn_is_given_up(work):
    second_fails = '[ -z "${KERNLAP_SIDE-}" ] || ! rmdir "$MACHINE/port" || exit 1; mkdir -p "$MACHINE/port"'
    library = settled(work, command=f"{second_fails}; bash bench.sh")
    library.land({"cost": "150"})
    (work / "machine/port").rmdir()
    assert "could not be measured" in library.night()["gemm"]["reason"]


def test_stale_builds_from_an_earlier_search_convict_nobody(work):
    library = settled(work, setup='[ -n "${KERNLAP_SIDE-}" ] && [ -e built ] || cp cost built')
    library.git("checkout", "-qb", "experiment")
    library.commit({"cost": "200"})
    library.judge("diff", status=1)
    library.git("checkout", "-q", "main")
    library.set_machine(110)
    assert not library.night()["gemm"]["fails"]


def test_a_slowdown_is_bisected_across_a_variants_new_name_and_new_axis(library):
    guilty = library.land({"cost": "120"})
    variant = {"name": "matmul", "renamed-from": "gemm", "axes": {"n": [1]}}
    library.land({"kernlap.yml": library.suite | {"variants": [variant]}})
    (series,) = library.night().series
    assert series["fails"] and culprits(series) == [[guilty]]


def test_a_profile_on_both_sides_names_the_kernels_that_changed(work):
    def profile(scan):
        return {"trace.json": trace([kernel("gemm_kernel", 0, 50), kernel("scan<64>", 100, scan)])}

    library = Library(work, profile='cp trace.json "$KERNLAP_FILES/"')
    library.commit(profile(20))
    library.nights(QUIET)
    library.land({"cost": "110"} | profile(35), "@everyone <b>look</b>")
    report = work / "report.md"
    (culprit,) = library.night("--report", report)["gemm"]["culprits"]
    assert culprit["kernels"] == [{"name": "scan<64>", "base_us": 20, "head_us": 35}]
    assert "`@everyone <b>look</b>`" in report.read_text() and "`scan<64>`" in report.read_text()


class Workflow:
    """The jobs of the reusable nightly, as the small tools."""

    def __init__(self, library):
        self.library, self.work, self.count = library, library.work, 0

    def tool(self, *args, **options):
        return self.work.tool(*args, cwd=self.library.folder, **options)

    def collect(self, *options, patch=None):
        self.library.idle()
        self.count += 1
        self.folder = self.work / f"night{self.count}"
        plan, results, outputs = self.folder / "plan.json", self.folder / "results", self.folder / "outputs"
        self.head = ["--plan", plan, "--results", results, "--store", self.library.store]
        self.tool("compute-matrix", "kernlap.yml", "--out", plan)
        self.library.write(patch or {})
        job = {"GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": "7"} if patch else {}
        self.tool("run-shard", "--plan", plan, "--shard", "all", "--out", results, env=job)
        self.library.git("checkout", "-q", ".")
        self.tool("upload-results", *self.head)
        outputs.touch()
        self.tool(
            "compare-results",
            *self.head,
            "--nominate",
            self.folder,
            *options,
            env={"GITHUB_OUTPUT": str(outputs)},
        )
        return outputs.read_text()

    def inquire(self, *options, cwd=None, **more):
        inquiry = self.folder / "inquiry.json"
        (shard,) = json.loads(inquiry.read_text())["plan"]["shards"]
        words = ["--inquiry", inquiry, "--shard", shard["id"], "--out", self.folder / "answers", *options]
        return self.work.tool("run-shard", *words, cwd=cwd or self.library.folder, **more)

    def verdict(self, status):
        files = ["--inquiry", self.folder / "inquiry.json", "--answers", self.folder / "answers"]
        return Report(self.tool("compare-results", *self.head, *files, "--format", "json", status=status).out)


def test_the_small_tools_confirm_from_a_shallow_checkout_and_a_repeated_verdict_is_the_same(library):
    workflow = Workflow(library)
    assert "verdict" in workflow.collect() and not (workflow.folder / "inquiry.json").exists()
    guilty = library.land({"cost": "110"})
    outputs = workflow.collect()
    assert "inquire-" in outputs and "verdict" not in outputs and not library.incidents()
    job = {"GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": "7", "RUNNER_TEMP": str(library.work / "temp")}
    workflow.inquire(cwd=library.clone("--depth", "1").folder, env=job)
    for _ in range(2):
        assert culprits(workflow.verdict(status=1)["gemm"]) == [[guilty]]
    assert len(library.incidents()) == 1


def test_pairs_do_not_acquit_a_night_that_a_workflows_step_patched(library):
    workflow = Workflow(library)
    for status in (0, 1):
        workflow.collect(patch={"cost": "150"})
        workflow.inquire()
        assert "changes that are in neither commit" in workflow.verdict(status)["gemm"]["reason"]


def test_a_lost_job_leaves_historys_verdict_and_the_next_night_finds_the_culprit(library):
    workflow = Workflow(library)
    guilty = library.land({"cost": "150"})
    workflow.collect()
    assert workflow.verdict(status=0)["gemm"]["verdict"] == "suspect"
    workflow.collect()
    library.work.write(workflow.folder / "answers/job/kernlap-answers.json", '{"format": "kernlap-ans')
    report = workflow.verdict(status=1)
    assert "its job was lost" in report["gemm"]["reason"] and "kernlap-answers.json" in report.notes
    night = library.night()["gemm"]
    assert not night["fails"] and culprits(night) == [[guilty]]


def test_a_search_that_is_stopped_stores_what_is_left_and_goes_on_the_next_night(work):
    stop = (
        'if [ -e middle ] && [ -e "$MACHINE/hurry" ]; then kill -INT "$(cat "$MACHINE/hurry")"; sleep 60; fi'
    )
    library = settled(work, setup=f"{stop}; cp cost built")
    library.commit({"middle": ""})
    library.idle(8)
    guilty = library.land({"cost": "120"})
    library.git("rm", "-q", "middle")
    library.idle()
    process = library.start("run", "--store", library.store, "--format", "json")
    work.write("machine/hurry", str(process.pid))
    first = Report(work.finish(process, status=1).out)["gemm"]
    assert first["confirmed"] and not culprits(first) and set(first["range_left"]) == {"good", "bad"}
    (work / "machine/hurry").unlink()
    second = library.night()["gemm"]
    assert not second["fails"] and culprits(second) == [[guilty]] and "range_left" not in second


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--inquiry", "x"], "--inquiry FILE with --answers DIR"),
        (["--nominate", "x"], "need --plan, --results and --store"),
        (["--no-bisect"], "go with --nominate"),
    ],
)
def test_options_for_an_inquiry_that_do_not_fit_are_refused(work, options, message):
    assert message in work.tool("compare-results", "--store", "store", *options, status=2).err


def test_a_trial_of_an_older_commit_is_not_confirmed_and_names_no_range(work):
    library = Library(work)
    old = library.commit({"cost": "150"})
    library.commit({"cost": "100"})
    library.nights(QUIET)
    library.git("checkout", "-q", old)
    trial = library.judge("run", "--store", library.store)["gemm"]
    assert trial["verdict"] == "suspect" and f"commit {old[:10]} against" in trial["reason"]
