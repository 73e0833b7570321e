import json
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from PIL import Image

from reference.video import scene


class Served:
    """The command, in a process of its own."""

    def __init__(self, *options):
        command = [sys.executable, "-m", "lbpcore", "review", "in", "--key", "key", "-o", "out", "--no-browser"]
        self.process = subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.process.stderr.read()
        self.port, self.prefix = urlsplit(self.address).port, urlsplit(self.address).path

    def ask(self, path, method="GET", body=None, **headers):
        """A path that starts with a slash is sent without the token."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        target = path if path.startswith("/") else self.prefix + path
        connection.request(method, target, body and json.dumps(body), {"Content-Type": "application/json"} | headers)
        response = connection.getresponse()
        data = response.read()
        connection.close()
        is_json = response.headers.get_content_type() == "application/json"
        return SimpleNamespace(
            status=response.status, headers=response.headers, data=data, json=is_json and json.loads(data)
        )

    def searched(self, number=0):
        for _ in range(1200):
            if (item := self.ask(f"items/{number}").json)["group"] != "waiting":
                return item
            time.sleep(0.1)
        raise TimeoutError

    def kill(self):
        self.process.kill()
        return "" if self.process.stdout.closed else "".join(self.process.communicate())


@pytest.fixture
def serve(tmp_path, monkeypatch, cli):
    """There is a key, and in/pair.png with heads at (10, 20) and (160, 30)."""
    monkeypatch.chdir(tmp_path)
    cli("keygen", "key")
    Path("in").mkdir()
    Image.fromarray(scene((10, 20), (160, 30))).save("in/pair.png")
    started = []

    def start(*options):
        started.append(Served(*options))
        return started[-1]

    yield start
    for served in started:
        served.kill()
