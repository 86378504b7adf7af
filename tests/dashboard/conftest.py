"""One browser for all the tests. Each also fails on a console error, or on a request beyond its site."""

import pytest
from browser import Page, start_chromium
from nights import Nights


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    driver = start_chromium(tmp_path_factory.mktemp("profile"))
    yield driver
    driver.quit()


@pytest.fixture
def nights(work):
    return Nights(work)


@pytest.fixture
def show(work, chromium):
    """Builds the site and opens it."""
    page = Page(chromium, work / "site")

    def build_and_open(address="", *options):
        work.tool("build-dashboard", "--store", "store", "--out", "site", *options)
        return page.open(address)

    yield build_and_open
    errors, requests = page.errors(), page.requests()
    chromium.execute_script("localStorage.clear()")
    assert errors == []
    assert requests
    assert [url for url in requests if not url.startswith((page.site.as_uri(), "data:", "blob:"))] == []
