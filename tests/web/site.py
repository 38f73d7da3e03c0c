"""A web server for the test pages, with the slow and endless answers that they ask for."""

import contextlib
import io
import os
import tarfile
import tempfile
import threading
import urllib.request
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from deskwork.host.paths import cache_home

PAGES = Path(__file__).parent / "pages"
# Real editors and frameworks, which pages load from /npm/NAME/.
PACKAGES = {
    "@codemirror/autocomplete": "6.18.6",
    "@codemirror/commands": "6.8.1",
    "@codemirror/language": "6.11.3",
    "@codemirror/state": "6.5.2",
    "@codemirror/view": "6.38.1",
    "@lezer/common": "1.2.3",
    "@lezer/highlight": "1.2.1",
    "@marijn/find-cluster-break": "1.0.2",
    "ace-builds": "1.45.2",
    "ag-grid-community": "32.3.3",
    "antd": "5.21.6",
    "codemirror": "5.65.19",
    "crelt": "1.0.6",
    "dayjs": "1.11.13",
    "jquery": "3.7.1",
    "monaco-editor": "0.54.0",
    "nouislider": "15.8.1",
    "react": "18.3.1",
    "react-dom": "18.3.1",
    "select2": "4.0.13",
    "style-mod": "4.1.2",
    "tabulator-tables": "6.3.1",
    "w3c-keyname": "2.2.8",
}


def package_folder(name):
    """A package's files, fetched on first use."""
    version = PACKAGES[name]
    folder = cache_home() / "test-packages" / f"{name.replace('/', '+')}-{version}"
    if not folder.exists():
        registry = os.environ.get("NPM_CONFIG_REGISTRY") or os.environ.get("npm_config_registry")  # noqa: SIM112
        registry = (registry or "https://registry.npmjs.org").rstrip("/")
        address = f"{registry}/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (
            urllib.request.urlopen(address, timeout=120) as reply,
            tarfile.open(fileobj=io.BytesIO(reply.read())) as archive,
            tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        ):
            archive.extractall(scratch, filter="data")
            # Another test process may have got there first.
            with contextlib.suppress(OSError):
                Path(scratch, "package").rename(folder)
    return folder


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        path = urlsplit(path).path
        for name in PACKAGES:
            if path.startswith(prefix := f"/npm/{name}/"):
                return str(package_folder(name) / path.removeprefix(prefix))
        return str(PAGES / Path(path).name)

    def do_GET(self):
        address = urlsplit(self.path)
        with contextlib.suppress(ConnectionError):
            match address.path:
                case "/never":
                    self.server.closing.wait()
                case "/slow":
                    self.server.closing.wait(float(parse_qs(address.query)["seconds"][0]))
                    self.answer("text/plain", b"done")
                case "/events":
                    self.answer("text/event-stream", b"data: hello\n\n")
                    self.server.closing.wait()
                case "/download":
                    self.answer("text/csv", b"a,b\n", 'attachment; filename="report.csv"')
                case _:
                    super().do_GET()

    def answer(self, kind, body, disposition="inline"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Disposition", disposition)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
