"""The sandbox, made to act as Spider2-V's virtual machine."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress

from deskwork.core.errors import Fault, Owner, UnreadableError
from deskwork.envs.desktop.desk import SandboxDesk
from deskwork.sandbox.layout import HOME, RUNTIME_FOLDER
from deskwork.suites.spider2v.session import OpenSession
from deskwork.suites.spider2v.task import Spider2VTask

COMMAND_SECONDS = 300
MAX_OUTPUT_BYTES = 16 << 20


class Machine:
    """What set-up steps and getters work through."""

    def __init__(self, task: Spider2VTask, session: OpenSession, desk: SandboxDesk) -> None:
        self.task, self.session, self.desk = task, session, desk
        # Whose fault it is if a command asks for what a stand-in cannot do.
        self.caller: Owner = "task"
        self.log: list[str] = []

    def run(self, command: Sequence[str]) -> str | None:
        """Its standard output, whatever its status, or None if it had to be abandoned."""
        refusals = f"{RUNTIME_FOLDER}/refusals-{secrets.token_hex(8)}"
        ran = self.session.sandbox.run(
            ["env", f"STANDIN_REFUSALS={refusals}", *command],
            seconds=COMMAND_SECONDS,
            limit=MAX_OUTPUT_BYTES,
        )
        said = (ran.stdout + ran.stderr)[-20_000:]
        self.log.append(f"$ {' '.join(command)} (status {ran.status})\n{said}")
        with suppress(UnreadableError):
            refused = self.desk.read_text(refusals).strip().partition("\n")[0]
            raise Fault(self.caller, f"a stand-in could not do as asked. {refused}", said)
        self.session.attend_browser()
        return None if ran.status is None else ran.stdout

    def expand(self, path: str) -> str:
        """With `~` and the guest's variables filled in."""
        path = re.sub(r"^~(?=/|$)", HOME, path)
        return re.sub(r"\$(\w+)|\$\{(\w+)\}", lambda m: self.variable(m[1] or m[2]) or m[0], path)

    def variable(self, name: str) -> str:
        return self.desk.run(["printenv", name], check=False).stdout.removesuffix("\n")

    def upload(self, content: bytes, target: str) -> bool:
        """As upstream, a copy into a folder that is missing fails and nothing else happens."""
        target = self.expand(target)
        # What the agent has left at that path must not turn its failure into a fault.
        clearing = 'test -d "$(dirname "$1")" && rm -f "$1" && touch "$1"'
        if self.desk.run(["sh", "-c", clearing, "sh", target], check=False).status:
            self.log.append(f"Could not copy a file to {target}.")
            return False
        self.desk.write(target, content)
        return True

    def run_script(self, source: str, target: str) -> str | None:
        if not self.upload(self.task.script(source), target):
            return None
        self.desk.run(["chmod", "+x", self.expand(target)])
        return self.run(["/bin/bash", self.expand(target)])
