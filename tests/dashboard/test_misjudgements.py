"""Eight nights that a dashboard gets wrong if it compares a row's mean with the night before."""

from nights import report

USUAL = {"kda small": 0.1, "kda large": 10}


def problems(page):
    return page.texts(":is(#incidents, #problems) tbody tr")


def assert_no_gain(page):
    assert "faster" not in page.text()
    assert "better" not in page.open("view=compare").text("#aggregate")


def test_the_slowest_shape_crashes(nights, show):
    nights.repeat(5, gpu=USUAL)
    nights.run(gpu=USUAL | {"kda large": "echo illegal address; kill -SEGV $$"})
    page = show()
    (problem,) = problems(page)
    assert problem.startswith("✕ broken kda shape=large")
    assert "illegal address" in problem
    assert (
        page.all("#incidents a")[-1].get_attribute("href")
        == "https://forge.invalid/acme/kernels/actions/runs/6"
    )
    assert_no_gain(page)
    assert "1 crashed" in page.text("#aggregate")


def test_the_slowest_shape_is_left_out(nights, show):
    nights.repeat(5, gpu=USUAL)
    nights.run(gpu={"kda small": 0.1})
    page = show()
    (problem,) = problems(page)
    assert problem.startswith("− removed kda shape=large")
    assert_no_gain(page)


def test_a_small_shape_doubles_beside_a_large_one(nights, show):
    nights.repeat(5, gpu=USUAL)
    nights.repeat(2, gpu=USUAL | {"kda small": 0.2})
    (problem,) = problems(show())
    assert problem.startswith("▼ slower kda shape=small on gpu +100.0%")


def test_nine_percent_slower_each_night(nights, show):
    for night in range(-7, 9):
        nights.run(gpu={"kda large": 10 * 1.09 ** max(night, 0)})
    page = show()
    assert {problem.partition(" +")[0] for problem in problems(page)} == {"▼ slower kda shape=large on gpu"}
    page.click(".cell")
    assert "82.8% worse in all" in page.text()
    (event,) = page.texts("details tbody tr")
    assert "+99.3%" in event and "a drift" in event


def test_twice_as_slow_and_staying_so(nights, show):
    nights.repeat(5, gpu={"kda large": 10})
    nights.repeat(9, gpu={"kda large": 20})
    page = show()
    (problem,) = problems(page)
    assert problem.startswith("▼ slower kda shape=large on gpu +100.0%")
    assert (
        page.all("#incidents code a")[0]
        .get_attribute("href")
        .endswith("/compare/0000005c0ffee...0000006c0ffee")
    )


def test_twice_as_fast_but_wrong(nights, show):
    nights.repeat(5, gpu=USUAL)
    nights.run(gpu=USUAL | {"kda large": report(5, status="incorrect", reason="error 0.7")})
    page = show()
    assert "incorrect: error 0.7" in problems(page)[0]
    assert "5 ms" not in page.text()
    assert_no_gain(page)


def test_a_new_kernel_crashes_on_every_shape(nights, show):
    nights.repeat(2, gpu=USUAL)
    nights.run(gpu=USUAL | {"fresh small": "kill -SEGV $$", "fresh large": "kill -SEGV $$"})
    page = show()
    assert page.text("#tally-broken") == "2 ✕ broken"
    assert "never produced a result" in page.click("#incidents a").text()


def test_one_of_thirty_five_rows_and_no_history(nights, show):
    nights.run(gpu={"kda small": 1}, rows=["kda"] + [f"row{number}" for number in range(34)])
    page = show()
    assert page.text("#tally-broken") == "34 ✕ broken"
    assert len(page.all(".grid .cell")) == 35
