"""Headless Chromium on a site in a folder."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select
from workspace import wait_until

QUIET = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def start_chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--disable-gpu", f"--user-data-dir={profile}", *QUIET]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # it does not start as root without
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, driver, site):
        self.driver, self.site, self.requested = driver, site, []
        self.resize(1280, 900)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def open(self, address=""):
        self.driver.get("about:blank")
        self.driver.get(f"{(self.site / 'index.html').as_uri()}#{address}")
        return self.settle()

    def settle(self):
        ready = """const main = document.getElementById("main");
            return main.dataset.address === location.hash && main.ariaBusy === "false" &&
                [...document.querySelectorAll(".chart")].every((chart) => chart.querySelector("canvas"));"""
        wait_until(lambda: self.driver.execute_script(ready), "the page")
        return self

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.innerText)"
        return [" ".join(text.split()) for text in self.driver.execute_script(script, selector)]

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def click(self, selector):
        self.all(selector)[0].click()
        return self.settle()

    def choose(self, name, text):
        menu = Select(self.all(f"#choose-{name}")[0])
        (option,) = (option for option in menu.options if text in option.text)
        option.click()
        return self.settle()

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)
        return self.settle()

    def back(self):
        before = self.address()
        self.driver.back()
        wait_until(lambda: self.address() != before, "the way back")
        return self.settle()

    def focused(self):
        return self.driver.switch_to.active_element

    def links(self, selector):
        return [link.get_attribute("href") for link in self.all(selector)]

    def edges(self, selector, side):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.getBoundingClientRect())"
        return [box[side] for box in self.driver.execute_script(script, selector)]

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def watch_canvas(self):
        """From now on, notes each text that a chart draws, and keeps each chart in `plots`."""
        self.driver.execute_script(
            """const draw = CanvasRenderingContext2D.prototype.fillText;
            window.drawn = [];
            window.plots = [];
            CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
                drawn.push(text);
                draw.call(this, text, ...rest);
            };
            const construct = (real, args) => (plots.push(new real(...args)), plots.at(-1));
            if (window.uPlot) uPlot = new Proxy(uPlot, {construct});"""
        )
        return self

    def drawn_texts(self):
        wait_until(lambda: self.evaluate("drawn.length"), "the chart")
        return self.evaluate("drawn")

    def address(self):
        return self.driver.current_url.partition("#")[2]

    def requests(self):
        for entry in self.driver.get_log("performance"):
            message = json.loads(entry["message"])["message"]
            if message["method"] == "Network.requestWillBeSent" and message["params"][
                "documentURL"
            ].startswith("file:"):
                self.requested.append(message["params"]["request"]["url"])
        return self.requested

    def errors(self):
        return [
            entry["message"]
            for entry in self.driver.get_log("browser")
            if entry["level"] in ("SEVERE", "WARNING")
        ]

    def download(self, folder):
        folder.mkdir()
        self.driver.execute_cdp_cmd(
            "Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)}
        )
        self.click("#download")
        wait_until(lambda: any(path.stat().st_size for path in folder.glob("*.csv")), "the download")
        return next(folder.glob("*.csv")).read_text(encoding="utf-8-sig")
