"""The site, built once, served from loopback with no special header, and open in one headless Chromium."""

import json
import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from playground.build import build
from tests.support.browser import Browser, find_chromium


class Host(ThreadingHTTPServer):
    """Serves the site from a subfolder, as a lecturer's host would."""

    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=site.parent))
        self.url = f"http://127.0.0.1:{self.server_port}/{site.name}/"
        self.asked = []
        #: The connection is dropped for any path that holds this.
        self.broken = None


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.server.broken is None or self.server.broken not in self.path:
            super().do_GET()

    def log_message(self, *_):
        pass


class Page(Browser):
    """What a user does in the playground."""

    def settle(self):
        self.wait_for("document.querySelector('#results').ariaBusy === 'false'")

    def wait_for_python(self):
        self.wait_for("document.querySelector('#loading').hidden")

    def press(self, selector):
        self.click(selector)
        self.settle()

    def choose(self, menu, title):
        self.value(f"""{{
            const menu = document.getElementById({json.dumps(menu)});
            menu.value = [...menu.options].find(option => option.text === {json.dumps(title)}).value;
            menu.dispatchEvent(new Event("change"));
        }}""")
        self.settle()

    def key(self, key, code, control=False):
        text = {"text": "\r"} if key == "Enter" and not control else {}
        common = {"key": key, "windowsVirtualKeyCode": code, "modifiers": 2 * control}
        self.call("Input.dispatchKeyEvent", type="keyDown", **common, **text)
        self.call("Input.dispatchKeyEvent", type="keyUp", **common)

    def fill(self, text, selector="#editor > :not([hidden]) .cm-content"):
        self.value(f"document.querySelector({json.dumps(selector)}).focus()")
        self.key("a", 65, control=True)
        self.call("Input.insertText", text=text)

    def write_model(self, text):
        self.choose("new", "SMV model")
        self.fill(text)

    def upload(self, *paths):
        field = self.call("Runtime.evaluate", expression="document.querySelector('#upload')")["result"]
        self.value("document.querySelector('#status').textContent = ''")
        self.call("DOM.setFileInputFiles", files=list(map(str, paths)), objectId=field["objectId"])
        self.wait_for("document.querySelector('#status').textContent")
        self.settle()

    @property
    def text(self):
        return "\n".join(self.texts(".cm-line"))

    @property
    def verdicts(self):
        return self.texts(".verdict .badge")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """PLAYGROUND_SITE names a site that is already built."""
    if not (find_chromium() and shutil.which("npm")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("these tests need Chromium and npm")
    if built := os.environ.get("PLAYGROUND_SITE"):
        return Path(built).absolute()
    build(folder := tmp_path_factory.mktemp("host") / "course")
    return folder


@pytest.fixture(scope="session")
def host(site):
    with Host(site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def browser(site, tmp_path_factory):
    started = Page(find_chromium(), tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def page(browser, host):
    """Python is slow to start, so the tests share a page. None may cause a fault, or a request to another host."""
    if not browser.value("location.href").startswith(host.url):
        browser.open(host.url, width=1280)
    browser.wait_for("document.querySelector('.cm-editor')")
    browser.resize(1280)
    yield browser
    assert browser.faults == []
    assert [url for url in browser.requests if not url.startswith((host.url, "data:", "blob:"))] == []
