"""Incidents and pull requests, from the tools that record them to the page."""

import json

from nights import imported
from scenarios.checkouts import by_pairs, ms, side
from scenarios.checkouts import night as night_of
from scenarios.trace_samples import kernel, trace
from suspects import QUIET, Library

HOME = "https://forge.invalid/acme/kernels"


def test_a_culprit_is_one_line_and_its_page_says_what_to_do(work, show):
    def profile(scan):
        return {"trace.json": trace([kernel("scan<64>", 100, scan)])}

    keys = {"profile": 'cp trace.json "$KERNLAP_FILES/"', "versions": {"torch": "cat torch"}}
    library = Library(work, variants=["gemm", "scan"], **keys)
    library.commit(profile(20) | {"torch": "2.9"})
    library.nights(QUIET)
    culprit = library.land({"cost": "110", "torch": "2.10"} | profile(35), "Use <b>fp32</b> (#12)")
    library.night()

    def open_an_issue(ledger):
        issue = {"number": 7, "url": f"{HOME}/issues/7"}
        ids = [incident["id"] for incident in ledger["incidents"]]
        ledger["notices"] = [{"id": "n", "onset": "o", "culprit": culprit, "incidents": ids, "issue": issue}]

    edit_ledger(work, open_an_issue)
    page = show("", "--repository", HOME)
    (line,) = page.texts("#incidents tbody tr")
    assert line.startswith("▼ slower gemm on local and 1 more +10.0%")
    assert f"{culprit[:7]} Culprit: Use <b>fp32</b> (#12)" in line
    assert not page.all("#problems")

    page.click("#incidents a")
    assert page.text("#facts").startswith("State open")
    assert {f"{HOME}/commit/{culprit}", f"{HOME}/pull/12", f"{HOME}/issues/7"} <= set(page.links("#facts a"))
    assert [row.split()[0] for row in page.texts("#casualties tbody tr")] == ["gemm", "scan"]
    assert "+10.0% [+10.0%, +10.0%]" in page.text("#casualties")
    assert culprit[:7] in page.text("#steps")
    assert page.text("#kernels tbody") == "scan<64> 20 us 35 us +75.0%"
    assert "torch 2.9 2.10 ↕ changed" in page.text("#versions")
    assert "kernlap diff" in page.text("#reproduce") and culprit[:10] in page.text("#reproduce")

    work.write("waivers.yml", page.evaluate('document.getElementById("waiver").textContent'))
    page = show("", "--waivers", "waivers.yml")
    assert "No problems, apart from 2 waived" in page.text()
    assert "waived" in page.click("#view-Incidents").text("#incidents")


def edit_ledger(work, change):
    ledger = json.loads(work.git("show", "refs/kernlap/ledger:ledger.json"))
    change(ledger)
    blob = work.git("hash-object", "-w", "--stdin", input=json.dumps(ledger))
    tree = work.git("mktree", input=f"100644 blob {blob}\tledger.json\n")
    work.git("update-ref", "refs/kernlap/ledger", work.git("commit-tree", "-m", "Edit", tree))


def test_a_shift_is_the_machines(work, show):
    library = Library(work)
    library.nights(QUIET)
    library.set_machine(120)
    assert library.nights(2)[-1]["verdict"] == "shifted"
    page = show()
    assert not page.all("#incidents")
    page.click("#problems a[href*=incident]")
    assert "put down to the machine" in page.text("#facts")
    assert not page.all("#reproduce, #waiver")
    assert "↕ shifted +20.0% the machine's" in page.click("#casualties a").text("details")


def test_tonights_slowdown_comes_before_ten_larger_old_ones(work, show):
    def night(n):
        old = [{"row": f"old{k}", "value": 3 if n >= 6 + k else 1} for k in range(11)]
        gone = {"status": "crashed"} if n >= 21 else {"value": 1}
        return [*old, {"row": "tonight", "value": 1.2 if n >= 22 else 1}, {"row": "gone"} | gone]

    imported(work, [night(n) for n in range(24)])
    page = show("", "--repository", HOME)
    assert page.texts("#incidents tbody tr")[0].startswith("▼ slower tonight +20.0%")
    assert page.links("#incidents code a")[0] == f"{HOME}/compare/c21...c22"
    assert "since run r21 c20..c21" in page.text("#problems")
    page.click("#more-incidents")
    assert len(page.texts("#incidents tbody tr")) == 12
    assert page.focused().text == "old1"
    assert page.open("q=old7").texts("#incidents td:nth-child(2)") == ["old7"]


def test_a_broken_row_has_its_start_its_commits_and_its_job(nights, show):
    nights.run(gpu={"a 1": 1, "b 1": 1})
    nights.repeat(2, gpu={"a 1": "exit 3", "b 1": 1})
    page = show()
    assert page.links("#incidents a")[1:] == [
        f"{HOME}/compare/0000001c0ffee...0000002c0ffee",
        f"{HOME}/actions/runs/2",
    ]
    job = page.all("#incidents a")[-1].text
    assert job.startswith("gpu-")
    assert "a shape=1" in page.open(f"q={job}").text("#incidents")
    assert "a shape=1" in page.text(".grid")


def test_a_pull_request_has_its_gates_own_verdicts_for_every_metric(work, show):
    def lines(time, memory):
        return [ms(time), {"metric": "memory", "value": memory, "unit": "MB"}]

    work.env |= {
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_EVENT_PATH": str(work / work.write("event.json", {"pull_request": {"number": 12}})),
        "GITHUB_HEAD_REF": "topic",
        "GITHUB_RUN_ID": "77",
        "GITHUB_REPOSITORY": "acme/kernels",
        "GITHUB_SERVER_URL": "https://forge.invalid",
    }
    head = by_pairs(work, side(lines(10, 100)), side(lines(13, 200)))
    work.compare(*head, "--keep", "store", status=1)
    page = show("view=pulls")
    assert page.text("#pulls tbody").startswith("✕ fail #12 topic")
    page.click("#pulls a")
    assert {f"{HOME}/pull/12", f"{HOME}/actions/runs/77"} <= set(page.links("main a"))
    time, _, memory = page.texts("#verdicts tbody tr")
    assert time.startswith("▼ slower gemm local time 10 ms 13 ms +30.0% [+30.0%, +30.0%]")
    assert "not gated gemm local memory 100 MB 200 MB +100.0% [+100.0%, +100.0%]" in memory
    assert len(page.choose("metric", "memory").texts("#verdicts tbody tr")) == 1


def test_a_row_has_its_competitors_beside_it(work, show):
    def line(name, value, **more):
        return ms(value) | {"params": {"line": name}} | more

    checkout = side([line("ours", 2), line("torch", 3000, unit="us")], competitors={"line": ["torch"]})
    night_of(work, "one", checkout)
    page = show("q=ours").click(".cell")
    assert page.texts("[id^=competitors] tbody tr")[0].startswith("line=torch 3 ms 2 ms 1.50×")
    assert page.texts(".card:first-of-type .key") == ["this row", "line=torch"]
