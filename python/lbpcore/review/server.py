"""Serves a review to its own user alone. The page shows faces that are not hidden."""

import secrets
import socket
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.utils import redirect
from werkzeug.wrappers import Response

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """The token is the first part of every path. A cookie would also go to every other server on this machine."""

    def __init__(self, application: WSGIApplication, port: int) -> None:
        try:
            listener = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise ValueError(f"port {port} is in use or not allowed; without --port, a free one is chosen") from error
        with listener:
            port = listener.getsockname()[1]
            self._server = make_server(
                _LOOPBACK, port, self._guarded, threaded=True, request_handler=_Silent, fd=listener.fileno()
            )
        self._application, self._token = application, secrets.token_urlsafe(24)
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")}
        self._launch_tokens = [secrets.token_urlsafe(24)]
        self.address = f"http://{_LOOPBACK}:{port}/{self._token}/"
        self.launch_address = f"http://{_LOOPBACK}:{port}/{self._launch_tokens[0]}/"
        """It leads to `address`, once. Other users can read the command line that starts a browser."""

    def serve(self) -> None:
        """Until Ctrl-C or `stop`."""
        self._server.serve_forever()

    def stop(self) -> None:
        self._server.shutdown()

    def _guarded(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        response = Response.from_app(self._handler(environ), environ)
        response.headers.update(_HEADERS)
        return response(environ, start_response)

    def _handler(self, environ: WSGIEnvironment) -> WSGIApplication:
        host = environ.get("HTTP_HOST")
        token, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        if host not in self._hosts or environ.get("HTTP_ORIGIN", f"http://{host}") != f"http://{host}":
            return Response("This page answers only itself.", 403)
        if slash and _is_equal(token, self._token):
            environ["SCRIPT_NAME"], environ["PATH_INFO"] = f"/{token}", f"/{rest}"
            return self._application
        if _is_equal(token, self._token) or any(_is_equal(token, each) for each in self._launch_tokens):
            self._launch_tokens.clear()
            return redirect(f"/{self._token}/", 303)
        return Response("Open the whole address that lbpcore review printed.", 403)


def _is_equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


class _Silent(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """A log would hold the token."""
