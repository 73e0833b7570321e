import re
import socket
import threading
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from werkzeug.wrappers import Response

from lbpcore.review.server import Server
from lbpcore.storage.keys import key_bytes

PATHS = ["", "items", "items/0", "items/0/picture", "items/0/thumbnail", "static/page.js"]
SAVE = "items/0/save", "POST", {"revision": 0}


def test_only_the_page_itself_gets_an_answer(serve):
    served = serve()
    served.searched()
    sockets = psutil.Process(served.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    for path, *rest in [*([path] for path in PATHS), SAVE]:
        refused = [served.ask(start + path, *rest) for start in ("/", served.prefix[:-2] + "/", "/%C3%A9/")]
        hosts = ["elsewhere.example", f"elsewhere.example:{served.port}", f"127.0.0.1:{served.port}.example"]
        refused += [served.ask(path, *rest, Host=host) for host in hosts]
        origins = ["null", "http://elsewhere.example", f"http://127.0.0.1:{served.port + 1}"]
        refused += [served.ask(path, *rest, Origin=origin) for origin in origins]
        assert {(each.status, served.prefix.encode() in each.data) for each in refused} == {(403, False)}
    assert served.ask(*SAVE, **{"Content-Type": "text/plain"}).status == 415
    assert not Path("out/pair.png").exists()
    assert served.ask(*SAVE, Origin=f"http://127.0.0.1:{served.port}").status == 200
    assert served.prefix.strip("/") not in served.kill()


def test_no_answer_is_cached_or_holds_the_key_or_another_file(serve):
    served, key = serve(), key_bytes("key")
    served.searched()
    answers = [served.ask(path) for path in PATHS]
    assert {each.status for each in answers} == {200}
    for path in ("items/1/picture", "items/-1", "key", "in/pair.png", "static/../server.py", "static/..%2fserver.py"):
        answers.append(served.ask(path))
        assert answers[-1].status == 404
    for answer in (*answers, served.ask(*SAVE), served.ask("/")):
        assert answer.headers["Cache-Control"] == "no-store"
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'self';")
        assert not any(
            form in answer.data for form in (key, key.hex().encode(), Path("key").read_bytes().strip()[-20:])
        )
    assert re.fullmatch(r"/[\w-]{32}/", served.prefix)
    assert serve().prefix != served.prefix


def test_the_address_that_starts_the_browser_works_once():
    server, opener = Server(Response("the page"), 0), build_opener(ProxyHandler({}))
    (thread := threading.Thread(target=server.serve)).start()
    try:
        with opener.open(server.launch_address) as response:
            assert (response.url, response.read()) == (server.address, b"the page")
        with pytest.raises(HTTPError, match="403") as refusal:
            opener.open(server.launch_address)
        refusal.value.close()
    finally:
        server.stop()
        thread.join()


@pytest.mark.usefixtures("serve")
def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as other:
        result = cli("review", "in", "--no-key", "-o", "out", "--no-browser", "--port", other.getsockname()[1])
    assert (result.status, "is in use" in result.errors[0]) == (1, True)
