"""The console, in Chromium."""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.server.kit import PRIVATE, Served, until

EXAMPLE = Path(__file__).parents[2] / "examples" / "copy_all_tables"
FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)


class Browser(webdriver.Chrome):
    def text(self, selector):
        return self.execute_script("return document.querySelector(arguments[0])?.textContent ?? ''", selector)

    def sees(self, selector, text):
        until(lambda: text in self.text(selector), 60)

    def find(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def press(self, text, within=""):
        self.find_element(
            By.XPATH, f"{within}//*[self::button or self::label or self::option][text()='{text}']"
        ).click()

    def pick(self, **choices):
        for choice, label in choices.items():
            self.press(label, f"//fieldset[legend='{choice}']")

    def sign_in(self, token):
        self.find("#token").clear()
        self.find("#token").send_keys(token + "\n")


def open_browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Debian's chromium and chromium-driver are not installed"
        )
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS.split(), "window-size=1360,900", *["no-sandbox"] * is_root]:
        options.add_argument(f"--{flag}")
    return Browser(options, webdriver.ChromeService(driver))


@pytest.fixture(scope="module")
def browser():
    with open_browser() as browser:
        yield browser


def test_the_example_from_first_start_to_copied_tables(browser, tmp_path):
    root = shutil.copytree(EXAMPLE, tmp_path / "root", ignore=shutil.ignore_patterns(".*", "*.sqlite*"))
    with Served(root, "--first-user", "demo", tokens={}) as served:
        browser.get(served.url)
        browser.sign_in("错的")
        browser.sees("#sign-in-problem", "not known")
        browser.sign_in(re.search(r"pk_\w+", served.printed)[0] + " ")
        browser.sees("#diagram", "Copy each table")
        browser.pick(Source="TEST", Target="TEST", Database="仓库")
        browser.press("Start")
        browser.sees("#start-problem", "Source and Target cannot both be TEST")
        browser.pick(Source="PROD")
        browser.press("Start")
        browser.sees("#state", "succeeded")
        browser.sees("#log", "O=20000")
        browser.sees("#history", "PROD · TEST · 仓库succeeded")
        assert browser.execute_script("return log.scrollHeight > log.clientHeight && log.scrollTop === 0")  # its end
        browser.press("copy_table.ktr")
        browser.sees('.done[data-name="Write the table"]', "20,200 rows")
        browser.press("Rows")
        assert re.search(r"Write the table 0 20.200", browser.find("#counts").text)
        assert [each for each in browser.get_log("browser") if each["source"] != "network"] == []
    with closing(sqlite3.connect(root / "test-仓库.sqlite")) as target:
        assert target.execute("SELECT count(*), min(name) FROM customers").fetchone() == (200, "客户 1")


def test_watching_stopping_and_the_history(browser, served):
    earlier = served.start("ada", job="sync", choices={"DATABASE": "shop", "来源": "PROD", "目标": "TEST"})
    browser.get(served.url)
    browser.sign_in(served.tokens["李雷"])
    browser.sees("#username", "李雷")
    browser.press("慢任务")
    browser.pick(N="7")
    browser.press("Start")
    browser.sees("#log", "waiting")
    browser.sees("#diagram .running", "等待")
    browser.press("Start")
    browser.sees("#start-problem", "still going")
    browser.refresh()
    browser.sees("#state", "running")
    browser.press("Stop")
    browser.sees("#message", "Stopped by 李雷.")
    browser.sees("#history a", "stopped")
    served.ended(earlier)
    browser.get(f"{served.url}/#{earlier}")
    browser.sees("#run-title", "同步 <b>全部</b>")
    browser.sees("#log", "<img src=x>")
    page = browser.page_source
    assert [word for word in PRIVATE if word in page] == []
    browser.press("Sign out")
    until(lambda: browser.execute_script("return document.querySelector('#sign-in')?.hidden === false"))


def test_a_browser_cannot_call_carte(browser, served):
    browser.get(served.url.replace("://", f"://olga:{served.tokens['olga']}@") + "/kettle/executeJob?job=slow.kjb")
    assert "are for programs" in browser.page_source
