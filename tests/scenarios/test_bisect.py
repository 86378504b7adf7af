"""`kernlap bisect`. The search under noise is tested in tests/unit/test_search.c."""

import shlex

import pytest
from projects import REPORT
from suspects import BENCHMARK, Library, culprits

LOCAL_SUBMODULES = ["-c", "protocol.file.allow=always"]


@pytest.fixture
def library(work):
    return Library(work)


def bisect(library, good, *options, status=1):
    return library.judge("bisect", "--good", good, *options, status=status).series[0]


def test_it_finds_two_culprits_and_leaves_the_checkout_alone(library):
    good = library.idle()
    first, second = library.land({"cost": "110"}), library.land({"cost": "130"})
    library.write({"cost": "1"})
    before = library.contents()
    found = bisect(library, good)
    assert sorted(culprits(found)) == sorted([[first], [second]]) and found["confirmed"]
    assert sorted(round(culprit["change"], 2) for culprit in found["culprits"]) == [0.1, 0.18]
    assert library.contents() == before


def test_commits_that_do_not_build_are_named_with_the_culprit_only_where_they_hide_it(library):
    good = library.idle()
    library.commit({"unbuildable": ""})
    library.git("rm", "-q", "unbuildable")
    library.idle(2)
    hidden = [library.commit({"unbuildable": ""}), library.commit({"cost": "120"})]
    library.git("rm", "-q", "unbuildable")
    hidden.append(library.idle())
    library.idle(2)
    assert culprits(bisect(library, good)) == [hidden]


def test_with_no_slowdown_it_names_nobody(library):
    good = library.idle()
    library.land({"cost": "150"})
    library.land({"cost": "100"})
    report = library.judge("bisect", "--good", good)
    assert not culprits(report["gemm"]) and "no commit is named" in report.notes


def test_it_follows_first_parents_and_so_names_the_merge(library):
    good = library.idle()
    library.git("checkout", "-qb", "work")
    library.land({"cost": "120"})
    library.git("checkout", "-q", "main")
    library.idle()
    library.git("merge", "-q", "--no-ff", "-m", "Merge pull request #7 from someone/work", "work")
    merge = library.git("rev-parse", "HEAD")
    library.idle()
    (culprit,) = bisect(library, good)["culprits"]
    assert (culprit["commits"], culprit["pull_request"], culprit["files"]) == ([merge], 7, ["cost"])


def test_where_a_pull_made_the_good_commit_a_second_parent_its_merge_is_not_blamed(library):
    library.git("branch", "laptop")
    good = library.idle()
    guilty = library.land({"cost": "120"})
    library.git("checkout", "-q", "laptop")
    library.commit({"notes": ""})
    library.git("merge", "-q", "--no-edit", "main")
    assert culprits(bisect(library, good)) == [[guilty]]


def test_it_goes_back_past_a_variants_new_name(library):
    good = library.idle()
    guilty = library.land({"cost": "120"})
    library.land({"kernlap.yml": library.suite | {"variants": [{"name": "matmul", "renamed-from": "gemm"}]}})
    (culprit,) = bisect(library, good)["culprits"]
    assert culprit["commits"] == [guilty]
    assert library.judge(*shlex.split(culprit["reproduce"])[1:], status=1).verdict == "fail"


def test_every_commit_gets_a_benchmark_that_was_never_committed(library):
    good = library.idle()
    guilty = library.land({"cost": "120"})
    library.write({"mine.sh": REPORT % "$(cat cost)"})
    (culprit,) = bisect(library, good, "--carry", "mine.sh", "--", "bash", "mine.sh")["culprits"]
    assert culprit["commits"] == [guilty]
    assert library.judge(*shlex.split(culprit["reproduce"])[1:], status=1).verdict == "fail"


def test_it_sees_a_submodules_change(work):
    library = Library(work, setup="cp kernels/cost built")
    kernels = library.clone()
    library.git(*LOCAL_SUBMODULES, "submodule", "add", "-q", kernels.folder, "kernels")
    good = library.idle()
    library.idle()
    kernels.commit({"cost": "120"})
    library.git(*LOCAL_SUBMODULES, "-C", "kernels", "pull", "-q")
    guilty = library.idle()
    library.idle()
    assert culprits(bisect(library, good)) == [[guilty]]


def test_old_commits_get_the_heads_benchmark_and_so_does_the_command_that_reproduces_it(work):
    library = Library(work, carry=["bench.sh"])
    library.git("rm", "-q", "bench.sh")
    good = library.idle()
    guilty = library.land({"cost": "120"})
    library.commit({"bench.sh": BENCHMARK % "built"})
    (culprit,) = bisect(library, good)["culprits"]
    assert culprit["commits"] == [guilty]
    assert library.judge(*shlex.split(culprit["reproduce"])[1:], status=1)["gemm"]["verdict"] == "slower"


def test_a_command_needs_no_suite_and_is_reproduced_as_it_was_typed(library):
    good = library.idle()
    guilty = library.land({"cost": "120"})
    library.commit({"new bench.sh": REPORT % "$(cat built)"})
    found = bisect(library, good, "--setup", "cp cost built", "--", "bash", "new bench.sh")
    assert culprits(found) == [[guilty]]
    assert library.judge(*shlex.split(found["culprits"][0]["reproduce"])[1:], status=1).verdict == "fail"


def test_a_row_that_broke_is_bisected(library):
    good = library.idle()
    guilty = library.land({"crashes-gemm": ""})
    assert culprits(bisect(library, good)) == [[guilty]]


def test_commits_that_are_missing_or_in_the_wrong_order_are_refused(library):
    library.idle(2)
    for options, message in [
        ([], "--good REV"),
        (["--good", "nowhere"], "--good"),
        (["--good", "HEAD", "--bad", "HEAD~1"], "must come before"),
        (["HEAD~1", "--good", "HEAD~2"], "name revisions with --good and --bad"),
    ]:
        assert message in library.kernlap("bisect", *options, status=2).err


def test_a_subject_that_github_would_link_stays_text(library):
    good = library.idle()
    library.land({"cost": "150"}, "Mend GH-12")
    assert "`Mend GH-12`" in library.kernlap("bisect", "--good", good, "--format", "markdown", status=1).out
