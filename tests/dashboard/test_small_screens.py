"""Phones and keyboards."""

from nights import imported
from scenarios.trace_samples import calls, trace
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

LONG = "chunk_gated_delta_rule_with_a_long_name"


def test_four_problems_fit_a_phone_and_no_view_is_wider(work, nights, show):
    def night(n):
        place = {"suite": "past", "platform": "h100-sxm5-80gb", "params": {"shape": "B8_T4096_H16"}}
        return [place | {"row": f"{LONG}{k}", "value": 2 if n >= 6 + k else 1} for k in range(3)]

    imported(work, [night(n) for n in range(11)])
    nights.run(gpu={f"{LONG} 1": "exit 3", f"{LONG} 2": 1})
    page = show("", "--title", "a-long-organisation/with-a-long-repository")
    page.resize(390, 720)
    bottoms = page.edges("header, #incidents tbody tr", "bottom")
    assert len(bottoms) == 5 and bottoms[0] < 90 and bottoms[-1] < 720
    own = [page.links(selector)[0].partition("#")[2] for selector in ("#incidents a", ".cell")]
    page.resize(320, 720)
    for address in ("", *own, *(f"view={view}" for view in ("incidents", "compare", "capacity", "sweeps"))):
        page.driver.execute_script("location.hash = arguments[0]", address)
        assert page.settle().evaluate("document.documentElement.scrollWidth") <= 320, address


def test_the_zoom_is_in_the_address_for_keys_buttons_and_the_mouse(work, show):
    def shown():
        first = page.press(Keys.HOME).text(".readout")
        return [
            text.split("run r")[1].split(",")[0] for text in (first, page.press(Keys.END).text(".readout"))
        ]

    imported(work, [[{"row": "a", "value": 0.00002 if n < 20 else 0.3, "unit": "ms"}] for n in range(41)])
    page = show().watch_canvas().click(".cell")
    assert len({text.split("\xa0")[1] for text in page.drawn_texts() if "\xa0" in text}) == 1
    page.all(".chart")[0].send_keys("+")
    page.settle()
    assert shown() == ["20", "40"]
    page.open(page.address()).all(".chart")[0].send_keys(Keys.PAGE_UP)
    page.settle()
    assert shown() == ["10", "30"]
    assert "from-" not in page.click("[title='Show all']").address()
    ActionChains(page.driver).drag_and_drop_by_offset(page.all(".u-over")[0], 200, 0).perform()
    assert "from-" in page.settle().address()


def test_back_returns_to_the_link_that_was_followed(work, show):
    imported(work, [[{"row": f"k{row}", "value": row} for row in range(1, 80)]])
    page = show()
    page.all(".cell")[60].send_keys(Keys.ENTER)
    assert page.settle().evaluate("scrollY") == 0
    assert page.back().focused().text.startswith("61")
    assert page.evaluate("scrollY") > 0


def test_the_overview_loads_no_chart_and_no_other_view(work, show):
    imported(work, [[{"row": "a", "value": 1}]])
    loaded = " ".join(show().requests())
    assert "overview.js" in loaded
    assert not any(name in loaded for name in ("iife", "compare.js", "runs.js", "incidents.js"))


def test_a_trace_report_names_each_sides_kernel_and_fits_its_changes_on_a_phone(work, show):
    for side, duration in (("base", 10), ("head", 15)):
        for cell in ("channels-28-threads-256", "channels-56-threads-256", "channels-112-threads-512"):
            events = calls(duration, duration)
            for event in events:
                event["name"] = f"{side}_gemm" if event.get("cat") == "kernel" else event["name"]
            work.write(f"{side}/{cell}.json", trace(events))
    (work / "store").mkdir()
    page = show()
    work.write("site/report.html", work.tool("top-kernels", "head", "--base", "base", "--format", "html").out)
    page.resize(390, 720)
    page.driver.get((page.site / "report.html").as_uri())
    assert page.texts(".kernel") == ["Base: base_gemm", "Head: head_gemm"]
    edges = page.edges(".changes td", "right")
    assert len(edges) == 3 and max(edges) <= 390
