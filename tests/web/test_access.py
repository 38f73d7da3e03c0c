"""Logins that the browser is asked for, certificates and permissions."""

import base64
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from support import act

import deskwork
from deskwork.core.errors import UsageError

pytestmark = pytest.mark.browser

LOGIN, IN_ADDRESS = "ana:p@ss/word", "ana:p%40ss%2Fword"
BASIC = f"Basic {base64.b64encode(LOGIN.encode()).decode()}"
PAGE = b"""<p>Inside</p><script>fetch("/more").then((r) => document.body.append(r.status))</script>
<button onclick="navigator.clipboard.readText().then(() => (this.innerText = 'Read'), () => {})">
Paste</button>"""
CHALLENGES = {
    401: ("Authorization", "WWW-Authenticate"),
    407: ("Proxy-Authorization", "Proxy-Authenticate"),
}


class Handler(BaseHTTPRequestHandler):
    """As a proxy, it forwards nothing and answers by itself."""

    def do_GET(self):
        given, asking = CHALLENGES.get(self.server.refusal, ("", "X-None"))
        self.server.logins.add(self.headers.get("Authorization"))
        ok = not given or self.headers[given] == BASIC
        self.send_response(200 if ok else self.server.refusal)
        self.send_header(asking, 'Basic realm="office"')
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE if ok else b"")

    def log_message(self, *_):
        pass


@contextmanager
def serving(refusal=None, pem=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.refusal, server.logins = refusal, set()
        server.host = f"127.0.0.1:{server.server_port}"
        if pem:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_sites_login_goes_to_that_site_alone_and_into_no_text():
    with serving(401) as site, serving(401) as other:
        policy = deskwork.Policy(allow_hosts=[other.host])
        with deskwork.browser(f"http://{IN_ADDRESS}@{site.host}/", policy=policy) as env:
            inside = env.observe()
            refused = env.step({"type": "goto", "url": other.host})
            assert other.logins == {None}
            wrong = env.step({"type": "goto", "url": f"http://ana:wrong-word@{other.host}/"})
    assert inside.shows("Inside") and inside.shows("200")
    assert "USER:PASSWORD@" in refused.error and "USER:PASSWORD@" in wrong.error
    assert "word" not in f"{inside} {inside.text} {wrong} {wrong.text}"


def test_a_proxys_login_is_read_from_the_environment(monkeypatch):
    with serving(407) as proxy, serving(401) as site:
        monkeypatch.setenv("http_proxy", f"http://{IN_ADDRESS}@{proxy.host}")
        monkeypatch.setenv("no_proxy", "<-loopback>")
        with deskwork.browser(site.host) as env:
            assert env.observe().shows("Inside") and "word" not in str(env.logs())
    assert not site.logins


def self_signed(file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=staging")
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    ).sign(key, hashes.SHA256())
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, form, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    return file


def test_only_the_named_certificate_is_trusted_and_a_permission_can_be_granted(tmp_path):
    ours, theirs = self_signed(tmp_path / "ours.pem"), self_signed(tmp_path / "theirs.pem")
    options = {"trust_certificate": ours, "permissions": ["clipboard"]}
    with (
        serving(pem=ours) as site,
        serving(pem=theirs) as other,
        deskwork.browser(f"https://{site.host}/", **options) as env,
    ):
        assert act(env, "click", "Paste").shows("Read")
        error = env.step({"type": "goto", "url": f"https://{other.host}/"}).error
        assert "trust_certificate" in error


def test_a_refused_permission_is_named(page):
    with serving() as site:
        page.do("goto", url=site.host)
        assert "--permission clipboard" in page.attempt("click", "Paste")


def test_bad_options_are_refused(tmp_path):
    (tmp_path / "empty.pem").touch()
    with pytest.raises(UsageError, match="no certificate"):
        deskwork.browser(trust_certificate=tmp_path / "empty.pem")
    with pytest.raises(UsageError, match="clipboard"):
        deskwork.browser(permissions=["clipbord"])
