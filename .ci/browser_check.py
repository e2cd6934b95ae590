"""Watches one run's live page in Chromium from start to finish, checks its metrics, and opens the reports."""

import base64
import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

NAME = "<img src=x onerror=alert(1)></td><script>alert(2)</script>&lt;"
# The sizes of Eppstein's fits, and a board whose answer is published.
HEAPS = ["--stones", "2^30", "--nim-values", "2^24"]
EXPONENTS = ["0.698", "0.351"]
BOARD = ["--board", "4e6"]
ANSWER = "W(4000000) = 645840096238946"
CHROMIUM = [
    "chromium",
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--remote-debugging-pipe",
    # It must reach nothing but the page under test.
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# The elements that reach past the window, or past a box that would hide or scroll them.
CUT_OFF = """[...document.querySelectorAll('main *:not(svg *)')].filter(e =>
    e.getBoundingClientRect().right > innerWidth + 0.5
    || getComputedStyle(e).overflowX != 'visible' && e.tagName != 'svg' && e.scrollWidth > e.clientWidth + 1
).map(e => e.outerHTML.slice(0, 80))"""
COMPLAINTS = {"Page.javascriptDialogOpening", "Runtime.exceptionThrown", "Log.entryAdded"}


def require(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def wait_for(what: str, test: Callable[[], object]) -> None:
    deadline = time.monotonic() + 180
    while not (holds := test()) and time.monotonic() < deadline:
        time.sleep(0.05)
    require(holds, what)


@contextmanager
def started(command: list[str], log: Path, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Browser:
    """One tab, driven by the DevTools protocol over the pipes that Chromium expects as descriptors 3 and 4."""

    def __init__(self, stack: ExitStack, scratch: Path) -> None:
        (its_input, self.commands), (self.answers, its_output) = os.pipe(), os.pipe()

        def place_pipes() -> None:
            spares = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (its_input, its_output)]
            for place, spare in enumerate(spares, start=3):
                os.dup2(spare, place)

        command = [*CHROMIUM, f"--user-data-dir={scratch / 'profile'}"]
        process = stack.enter_context(
            started(command, scratch / "chromium.log", preexec_fn=place_pipes, close_fds=False)
        )
        # Chromium ends, with all its children, when its input does.
        stack.callback(process.wait, 60)
        stack.callback(os.close, self.commands)
        os.close(its_input)
        os.close(its_output)
        self.unread = b""
        self.requests: list[str] = []
        self.session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method: str, **params: Any) -> Any:
        os.write(
            self.commands, json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0"
        )
        while True:
            while b"\0" not in self.unread:
                self.unread += os.read(self.answers, 1 << 20) or sys.exit("FAILED: Chromium has ended")
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if "error" in message or message.get("method") in COMPLAINTS:
                sys.exit(f"FAILED: Chromium says {message}")
            if message.get("method") == "Network.requestWillBeSent":
                self.requests.append(message["params"]["request"]["url"])
            if "id" in message:
                return message["result"]

    def value(self, script: str) -> Any:
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        return list(self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)") or [])

    def open(self, url: str) -> None:
        self.requests.clear()
        self.call("Page.navigate", url=url)
        loaded = f"location.href == {json.dumps(url)} && document.readyState == 'complete'"
        wait_for(f"{url} loads", lambda: self.value(loaded))

    def inspect(self, page: str, shots: Path) -> None:
        """The checks that hold for both pages of the run."""
        require(any(NAME in text for text in self.texts("#workers td")), f"{page}: the worker's name is text")
        require(not self.texts("main img, main script"), f"{page}: the worker's name made no element")
        require(self.texts("figcaption sup") == EXPONENTS, f"{page}: the exponents are {EXPONENTS}")
        require(len(self.texts("#stones svg .bar")) == 5 + 7 + 13, f"{page}: every residue has its bar")
        self.photograph(page, shots)

    def photograph(self, page: str, shots: Path) -> None:
        for device, width, scheme in (("desk", 1200, "light"), ("phone", 390, "dark")):
            self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
            self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
            require(self.value("document.documentElement.scrollWidth") <= width, f"{page}: it fits a {device}")
            cut_off = self.value(CUT_OFF)
            require(cut_off == [], f"{page}: nothing is cut off on a {device} {cut_off}")
            shot = self.call("Page.captureScreenshot", captureBeyondViewport=True)
            (shots / f"{page}-{device}.png").write_bytes(base64.b64decode(shot["data"]))


def check_metrics(url: str) -> None:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + "metrics") as answer:
        text = answer.read()
    require(subprocess.run(["promtool", "check", "metrics"], input=text).returncode == 0, "promtool accepts /metrics")
    for series in (b'mexwave_workers{state="lost"} 1', b"mexwave_checkpoint_age_seconds ", b"_nominal_cores{worker="):
        require(series in text, f"/metrics has {series.decode()}")


def check(binary: str, stack: ExitStack, scratch: Path, shots: Path) -> None:
    run, log = scratch / "run", scratch / "coordinator.log"
    subprocess.run([binary, "run", *HEAPS, "--dir", run], check=True, stdout=subprocess.DEVNULL)
    browser = Browser(stack, scratch)
    command = [binary, "coordinator", *BOARD, *HEAPS, "--dir", str(run), "--listen", "127.0.0.1:0", "--http", "0"]
    coordinator = stack.enter_context(started(command, log))
    wait_for("the coordinator starts", (run / "join").exists)
    url = re.findall(r"http://127\.0\.0\.1:\d+/", log.read_text())[0]
    browser.open(url)
    browser.value("window.neverReloaded = true")
    wait_for("the page says that it waits", lambda: browser.texts("header .badge") == ["waiting for workers"])

    command = [binary, "worker", "--join", str(run / "join"), "--dir", str(scratch / "worker"), "--threads", "1"]
    with started([*command, "--name", "doomed"], scratch / "doomed.log"):
        wait_for("a first worker joins", lambda: "joined" in log.read_text())
    wait_for("the page says who is lost", lambda: "Lost: doomed." in "".join(browser.texts("#troubles")))
    # Without a name of its own it would inherit the first one's folder, and so its identity.
    named = {**os.environ, "MEXWAVE_IDENTITY": "second"}
    worker = stack.enter_context(started([*command, "--name", NAME], scratch / "worker.log", env=named))
    wait_for("the worker joins", lambda: log.read_text().count("joined") == 2)
    # The run stands still while its page is looked at.
    time.sleep(0.3)
    worker.send_signal(signal.SIGSTOP)
    check_metrics(url)
    wait_for("the page shows by itself that the worker is silent", lambda: "silent" in browser.texts("#workers .badge"))
    require("stood still for" in browser.texts("#troubles")[0], "it says how long the run has stood still")
    browser.inspect("live", shots)
    worker.send_signal(signal.SIGCONT)
    wait_for("the page turns into the report", lambda: ANSWER in browser.texts("#answers .figure"))
    require(browser.value("window.neverReloaded"), "it did so without a reload")
    require(all(request.startswith((url, "data:")) for request in browser.requests), "it asked only its own server")
    require(coordinator.wait(60) == 0, "the coordinator ends well")

    report = (run / "report.html").as_uri()
    browser.open(report)
    require(ANSWER in browser.texts("#answers .figure"), "report: it has the answer")
    require(len(browser.texts("#small-board svg")) == 8, "report: it draws the 8 winning moves of the 5 x 5 board")
    select = "getSelection().selectAllChildren(document.querySelector('#answers .figure')); getSelection().toString()"
    require(browser.value(select).strip() == ANSWER, "report: its answer copies as plain digits")
    require(browser.texts("#answers data span")[:3] == ["4", "000", "000"], "report: its digits are grouped")
    require("`" not in browser.texts("main")[0], "report: no backquote is left in it")
    browser.inspect("report", shots)
    label = "getComputedStyle(document.querySelector('#factors tr:last-child td.label'), '::before').content"
    require(browser.value(label) == "none", "report: on a phone, the total has no other column's heading")
    require([url for url in browser.requests if not url.startswith("data:")] == [report], "report: it loads nothing")

    subprocess.run(
        [binary, "run", "--nim-values", "1e6", "--code", "grundy", "--dir", run], check=True, capture_output=True
    )
    browser.open("about:blank")
    browser.open(report)
    require(len(browser.texts("#scatter svg, #histogram svg")) == 2, "a code's report has its two plots")
    browser.photograph("code", shots)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("FAILED: out of time"))
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        shots = Path(sys.argv[2]) if len(sys.argv) > 2 else scratch
        shots.mkdir(parents=True, exist_ok=True)
        check(sys.argv[1], stack, scratch, shots)


if __name__ == "__main__":
    main()
