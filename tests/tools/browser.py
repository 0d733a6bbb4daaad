"""Drives a headless Chromium through its DevTools protocol, over a pair of pipes."""

import base64
import itertools
import json
import os
import select
import subprocess
from pathlib import Path

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync", "--remote-debugging-pipe"]
PATIENCE_S = 180


class Browser:
    """One tab. An exception in the page, or a request for anything but a file, fails the call that meets it."""

    def __init__(self, program, profile):
        flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # A sanitizer's library is preloaded for the Python package, and would break the browser.
        environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
        # The browser reads from descriptor 3, and writes to 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags, "about:blank"]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, env=environment)
        self._received = b""
        self._numbers = itertools.count(1)
        self._session = {}
        self._loaded = False
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self._process.stdin.close()
        self._process.wait(PATIENCE_S)
        self._process.stdout.close()

    def _receive(self):
        while b"\0" not in self._received:
            assert select.select([self._process.stdout], [], [], PATIENCE_S)[0], "The browser does not answer."
            more = self._process.stdout.read(1 << 20)
            assert more, "The browser has ended."
            self._received += more
        text, self._received = self._received.split(b"\0", 1)
        message = json.loads(text)
        event = message.get("method")
        assert event != "Runtime.exceptionThrown", message
        assert event != "Network.requestWillBeSent" or message["params"]["request"]["url"].startswith("file:"), message
        self._loaded |= event == "Page.loadEventFired"
        return message

    def call(self, method, **parameters):
        number = next(self._numbers)
        request = {"id": number, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != number:
            pass
        assert "result" in message, message
        return message["result"]

    def open(self, path, fragment="", size=(1366, 768)):
        width, height = size
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self._loaded = False
        # With a new query, the same file is loaded afresh.
        self.call("Page.navigate", url=f"{Path(path).resolve().as_uri()}?{next(self._numbers)}{fragment}")
        while not self._loaded:
            self._receive()

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def mouse(self, kind, x, y, **details):
        """Sends a real event, and waits for the frame in which the page gets it."""
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **details)
        self.value("new Promise(requestAnimationFrame)")

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
