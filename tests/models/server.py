"""A loopback server that plays a provider from a script, and keeps what it was sent."""

import io
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from deskwork.core.agent import AgentOptions
from deskwork.models.catalog import open_model
from deskwork.models.model import Turn

# In a script: never answer; close without a word; close halfway through the body.
HANG, DROP, CUT = "hang", "drop", "cut"


@dataclass
class Request:
    path: str
    headers: dict
    text: str

    @property
    def body(self):
        return json.loads(self.text)


class Provider(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.connections = 0
        self.answers = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *answers):
        """The last answer repeats. A function is given the request and returns an answer."""
        self.answers = list(answers)

    def options(self, model, **more):
        path = "/v1" if model.startswith("openai") else ""
        return AgentOptions(model=model, base_url=self.url + path, **more)

    def ask(self, model, *parts, **more):
        turn = Turn("user", parts or ["Hello"])
        return open_model(self.options(model, **more)).ask("Be brief.", [turn])

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.connections += 1

    def do_POST(self):
        server = self.server
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        if server.closing.is_set():
            self.close_connection = True
            return
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, text)
        server.requests.append(request)
        answer = server.answers.pop(0) if len(server.answers) > 1 else server.answers[0]
        if isinstance(answer, str):
            self._break_off(answer)
            return
        answer = answer(request) if callable(answer) else answer
        body = answer.encoded()
        self.send_response(answer.status)
        usual = {"content-type": "application/json", "content-length": len(body)}
        for name, value in (usual | answer.headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def _break_off(self, how):
        self.close_connection = True
        if how == HANG:
            self.server.closing.wait()
        if how == CUT:
            self.wfile.write(b'HTTP/1.1 200 OK\r\ncontent-length: 500\r\n\r\n{"id":')

    def log_message(self, *_):
        pass


def picture(size=(64, 48), kind="JPEG", colour="white"):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, kind)
    return file.getvalue()
