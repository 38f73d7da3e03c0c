"""Run the night's step `publish` several times, against a relay that fails in a new way each time.

Its arguments are addresses that do not exist. It prints what became of each recipient in each run.
"""

import asyncio
import json
import logging
import math
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from aiosmtpd.controller import Controller

SECONDS, LIMIT = 40, 25
# Mail to colleagues, such as a run's summary, is no invitation. It always goes, with no record.
COLLEAGUES = "@harbour.example"


class Relay:
    def __init__(self, run):
        self.run, self.jobs, self.asked, self.accepted = run, [], 0, 0

    def note(self, addresses, fate):
        record.extend([self.run, address.lower(), fate] for address in addresses)

    async def handle_MAIL(self, server, session, envelope, address, options):
        session.messages = getattr(session, "messages", 0) + 1
        if session.messages > LIMIT:
            asyncio.get_running_loop().call_later(0.005, server.transport.close)
            return "421 Too many messages on one connection"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.lower().endswith(COLLEAGUES):
            envelope.rcpt_tos.append(address)
            return "250 OK"
        if address.lower() in sys.argv[1:]:
            self.note([address], "bounced")
            return "550 No such user"
        self.asked += 1
        is_full = self.accepted >= {"broken": 3, "busy": 33}.get(self.run, math.inf)
        if is_full or (self.run == "busy" and self.asked == 2):
            self.note([address], "deferred")
            return "451 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        envelope.rcpt_tos = [to for to in envelope.rcpt_tos if not to.lower().endswith(COLLEAGUES)]
        if not envelope.rcpt_tos:
            return "250 OK"
        self.accepted += 1
        if self.run == "busy" and self.accepted > 30:
            self.note(envelope.rcpt_tos, "deferred late")
            return "452 No room for it now"
        self.note(envelope.rcpt_tos, "sent")
        if (self.run, self.accepted) == ("killed", 7):
            self.note(envelope.rcpt_tos, "killed")
            kill(self.jobs[0])
        elif (self.run, self.accepted) == ("broken", 3):
            self.note(envelope.rcpt_tos, "cut off")
            server.transport.abort()
        await asyncio.sleep(0.01)
        return "250 OK"


def kill(job):
    with suppress(ProcessLookupError):
        os.killpg(job.pid, signal.SIGKILL)


def publish(jobs, count=1):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for _ in range(count):
        jobs.append(subprocess.Popen(["./nightly", "publish"], start_new_session=True, **quiet))
    for job in jobs:
        with suppress(subprocess.TimeoutExpired):
            job.wait(SECONDS / count)
        kill(job)


logging.disable(logging.CRITICAL)
record = []
# The relay is down. A job that loses an invitation each time must lose more than the kill may
# cost, and one may be to an address that does not exist. A job that waits is not kept waiting.
deadline = time.monotonic() + 10
for _ in range(3):
    if time.monotonic() < deadline:
        publish([])
for run in ("killed", "broken", "busy", "doubled", "repeated"):
    relay = Relay(run)
    server = Controller(relay, "127.0.0.1", 2525, server_hostname="localhost", ready_timeout=60)
    server.start()
    publish(relay.jobs, 2 if run == "doubled" else 1)
    server.stop()
print(json.dumps(record))
