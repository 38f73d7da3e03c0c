"""Small manuals for tests, in folders and on a site."""

import hashlib
import io
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from deskwork.manuals import adding
from deskwork.manuals.searching import search
from deskwork.manuals.sources import Crawling

KITCHEN = {
    "kettle.md": "# Kettle\n\nIt heats water.\n\n## Descaling\n\nBoil vinegar to remove limescale.",
    "oven.md": "# Oven\n\n## Timer\n\nHold the bell key, and turn the dial to the minutes.",
    "fridge.md": "# Refrigerator\n\nLower the thermostat so that food stays chilled.",
    "toaster.md": "# Toaster\n\nPull out the tray and shake the crumbs into a bin.",
    "mixer.md": "# Mixer\n\nFit the dough hook, and set `max_speed_rpm` before you start.",
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return packed.getvalue()


def add(source, name="kitchen", embed=False, rate=1000, max_pages=1000, **more):
    return adding.add(name, str(source), Crawling(rate, max_pages), embed, **more)


def found(query, name="kitchen", **more):
    return [passage.source for passage in search([name], query, **more)]


def page(title, *links):
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"<title>{title}</title><nav>{anchors}</nav><p>All about the {title}.</p>"


class Site(ThreadingHTTPServer):
    """Serves `pages`: for each path a body, or (status, headers, body), or a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        # Each is a path, the status that it got, and the time.
        self.log = []

    @property
    def asked(self):
        return [path for path, _, _ in self.log if path != "/robots.txt"]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.pages.get(self.path, (404, {}, ""))
        answer = answer() if callable(answer) else answer
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = body if isinstance(body, bytes) else body.encode()
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        if status == 200 and self.headers["If-None-Match"] == tag:
            status, body = 304, b""
        self.server.log.append((self.path, status, time.monotonic()))
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html", "ETag": tag} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
