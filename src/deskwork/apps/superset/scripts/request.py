"""Runs in the sandbox: call Superset as some user, and report a refusal as well as an answer."""

import http.client
import json
import sys


def request(port, path, body, user):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=90)
    headers = {"X-Remote-User": user} | ({"Content-Type": "application/json"} if body else {})
    try:
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        response = connection.getresponse()
        return {"status": response.status, "text": response.read().decode(errors="replace")}
    except TimeoutError:
        return {"unreadable": "the query does not end"}


json.dump(request(**json.load(sys.stdin)), sys.stdout)
