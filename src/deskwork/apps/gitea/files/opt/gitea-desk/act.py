"""Acts on the running Gitea in anybody's name. Its input says what to do, and as whom."""

import base64
import json
import secrets
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

from common import FOLDER, PASS_HEADER, PORT, git, pass_file, path_of, setting, try_git


def api(method, path, body):
    headers = {PASS_HEADER: ticket, "Content-Type": "application/json"}
    path = "/api/v1" + path.replace("{owner}", setting("organisation"))
    for _ in range(150):
        connection = HTTPConnection("127.0.0.1", PORT)
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        reply = connection.getresponse()
        text = reply.read().decode()
        # After a push, Gitea refuses a merge until it has looked for conflicts again.
        if reply.status != 405 or "try again later" not in text:
            break
        # Quick pushes can leave that undone, and a look at the pull request asks for it anew.
        connection.request("GET", path.removesuffix("/merge"), headers=headers)
        connection.getresponse().read()
        time.sleep(0.2)
    if reply.status >= 400:
        raise SystemExit(f"Gitea answered {method} {path} with {reply.status}: {text.strip()}")
    return json.loads(text or "null")


def push(repository, branch, stream):
    """The stream builds refs/new on refs/base, which is the branch, or main if it is new."""
    origin = path_of(repository)
    known = try_git(origin, "rev-parse", "--verify", f"refs/heads/{branch}")
    base = known.stdout.decode().strip() or git(origin, "rev-parse", "refs/heads/main")
    with tempfile.TemporaryDirectory(dir=FOLDER / "tmp") as copy:
        git(copy, "init", "--bare", "--template=")
        Path(copy, "objects/info/alternates").write_text(str(origin / "objects"))
        git(copy, "update-ref", "refs/base", base)
        git(copy, "fast-import", "--quiet", stdin=base64.b64decode(stream))
        url = f"http://localhost:{PORT}/{setting('organisation')}/{repository}.git"
        header = f"http.extraHeader={PASS_HEADER}: {ticket}"
        git(copy, "-c", header, "push", url, f"refs/new:refs/heads/{branch}")
        return git(copy, "rev-parse", "refs/new")


given = json.load(sys.stdin)
ticket = f"{given.pop('by') or setting('me')}:{secrets.token_hex(16)}"
pass_file(ticket).touch()
try:
    json.dump({"api": api, "push": push}[sys.argv[1]](**given), sys.stdout)
finally:
    pass_file(ticket).unlink()
