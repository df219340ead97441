"""The system's Firefox, over WebDriver BiDi. Playwright needs commands that Firefox's ESR releases lack."""

import contextlib
import json
import os
import subprocess

from websockets.sync.client import connect

from tests.support.programs import require, wait_until

# Remote control already switches off updates and reports. Without DNS, nothing else is in reach either.
_SETTINGS = {
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "ui.prefersReducedMotion": 1,
}
ENTER, ESCAPE = "\ue007", "\ue00c"


class FirefoxTab:
    def __init__(self, socket):
        self._socket = socket
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]
        viewport = {"width": 1366, "height": 650}
        self._call("browsingContext.setViewport", context=self._context, viewport=viewport)

    def visit(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, script):
        """The value of an expression that gives a text, a number or a boolean, or a promise of one."""
        done = self._call(
            "script.evaluate", expression=script, target={"context": self._context}, awaitPromise=True
        )
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return done["result"].get("value")

    def wait_for(self, script):
        return wait_until(lambda: self.evaluate(script), script)

    def text_of(self, selector):
        return self.wait_for(f"document.querySelector({json.dumps(selector)})?.textContent")

    def click(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        box = json.loads(self.wait_for(f"JSON.stringify({element}?.getBoundingClientRect())"))
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *press])

    def type(self, text):
        self._perform("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def _perform(self, device, actions):
        sources = [{"type": device, "id": device, "actions": actions}]
        self._call("input.performActions", context=self._context, actions=sources)

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=120))
        assert reply["type"] == "success", reply
        return reply["result"]


@contextlib.contextmanager
def firefox(profile):
    """A tab, in a browser whose profile and downloads go in this empty folder."""
    settings = _SETTINGS | {"browser.download.folderList": 2, "browser.download.dir": str(profile)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [require("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    environment = os.environ | {
        "HOME": str(profile),
        "MOZ_CRASHREPORTER_DISABLE": "1",
        "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",  # or it ignores services.settings.server
    }
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as browser:
        try:
            address = next(line.split()[-1] for line in browser.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                yield FirefoxTab(socket)
        finally:
            browser.terminate()
