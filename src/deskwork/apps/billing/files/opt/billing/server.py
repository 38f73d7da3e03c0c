"""A billing service's API. It is sent its accounts once, and keeps them in memory only."""

import base64
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PAGE_SIZE = 20
service = {}


def page(rows, query):
    names = service["names"]
    try:
        start = int(base64.b16decode(query.get(names["cursor"], "30")))
    except ValueError:
        return 400, {"message": f"That {names['cursor']} is not one of ours."}
    end = start + PAGE_SIZE
    following = base64.b16encode(str(end).encode()).decode() if end < len(rows) else None
    return 200, {names["records"]: rows[start:end], "paging": {names["next"]: following}}


def answer(path, query, headers):
    if not path.startswith("/v2/"):
        return 410, {"message": "Only version 2 of this API is served, under /v2/."}
    header = service["names"]["header"]
    if not (account := service["accounts"].get(headers.get(header))):
        return 401, {"message": f"The {header} header holds no valid key."}
    name = path.removeprefix("/v2/").strip("/")
    if (rows := account.get(name)) is None:
        return 404, {"message": f"There is nothing at {path}."}
    if name == "invoices" and (status := query.get("status")) != "all":
        wanted = [status] if status else ["open", "paid"]
        rows = [row for row in rows if row["status"] in wanted]
    return page(rows, query)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.reply(*answer(url.path, dict(parse_qsl(url.query)), self.headers))

    def do_POST(self):
        if service:
            self.reply(405, {"message": "This API is read-only."})
        else:
            service.update(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.reply(200, {})

    def reply(self, status, body):
        content = json.dumps(body, indent=1).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
