"""An environment that is a desktop in a sandbox."""

import traceback
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from deskwork.core.actions import Action, Aimed, Click, Goto, NewTab, Python, Read, Type
from deskwork.core.code_kind import kind_of
from deskwork.core.desk import Ran
from deskwork.core.env import Env
from deskwork.core.errors import ActionError, Fault, Owner, UnreadableError
from deskwork.core.guest import terminals
from deskwork.core.observation import Observation
from deskwork.core.options import DESKTOP_SIZE, EnvOptions
from deskwork.core.outcome import Check, Verdict
from deskwork.core.pictures import blank_jpeg
from deskwork.envs.desktop.blame import agent_ended_it, agent_has_acted, describe
from deskwork.envs.desktop.desk import SandboxDesk
from deskwork.envs.desktop.network.access import Access
from deskwork.envs.desktop.recording import Recording
from deskwork.envs.desktop.session import BROWSER, BUS, DISPLAY, MANAGER, Session
from deskwork.provision.catalog import App
from deskwork.provision.layout import layout_for
from deskwork.sandbox.layout import GUEST_FOLDER, Layout
from deskwork.screen.desktop.acting import Actor
from deskwork.screen.reading import Reader

if TYPE_CHECKING:
    from deskwork.envs.desktop.network.gateway import Gateway

SIZE = DESKTOP_SIZE
CODE_SECONDS = 90
MAX_OUTPUT_BYTES = 50_000


class SandboxEnv(Env):
    """Looking, acting and laying blame. A subclass prepares the work and checks it."""

    def __init__(self, apps: list[App], options: EnvOptions, source: Path | None = None) -> None:
        super().__init__(options.abilities)
        self._apps = apps
        self._options = options
        self._size = options.size or SIZE
        self._source = source
        self._session: Session | None = None
        # What it may reach outside the sandbox, which a subclass sets. By default that is nothing.
        self.access: Access | None = None
        self._gateway: Gateway | None = None
        self._last_logs: dict[str, str] = {}
        self._wrecked = False
        self._reader = Reader()
        self._watching_terminals = False
        # Without a screen no window opens, which is all that a change straight to the state needs.
        self.has_screen = True
        # The last code action that came to an end of its own, with its two outputs apart.
        self.last_code: Ran | None = None

    @property
    def finished(self) -> bool:
        return self._wrecked

    @property
    def session(self) -> Session:
        self.start()
        assert self._session
        return self._session

    def evaluate(self) -> Verdict:
        self.start()
        self._agents_damage(self._servers())
        try:
            with owned_by("checker", passing=UnreadableError):
                return self._check()
        except UnreadableError as error:
            return Verdict([Check("the result can be read", False, "no fault", str(error))])
        except Fault:
            if not (damage := self._agents_damage(self._servers()) or self._filled_folder()):
                raise
            return damaged(damage)

    @contextmanager
    def recorded(self, video: Path) -> Iterator[None]:
        recording = Recording(self.session)
        try:
            yield
        finally:
            recording.save(video)

    def allow_unseen_input(self) -> None:
        """A person's input is not seen here, and what they close or end is no fault of ours."""
        self.used |= {"click", "type", "press"}

    def after_unseen_input(self) -> Observation:
        """The rest of a step whose action a person has carried out."""
        return self.observe()

    def release(self) -> None:
        if self._session and self.has_screen and agent_has_acted(self.used):
            with suppress(Fault):  # The next look or check says who broke the display.
                self._actor.release()

    def logs(self) -> dict[str, str]:
        if self._session:
            with suppress(Fault):
                self._last_logs = self._session.logs()
        return self._last_logs | (self._gateway.logs() if self._gateway else {})

    @abstractmethod
    def _prepare(self) -> None: ...

    @abstractmethod
    def _check(self) -> Verdict: ...

    def _new_session(self, layout: Layout) -> Session:
        return Session(layout, self._size)

    def _new_desk(self, session: Session) -> SandboxDesk:
        return SandboxDesk(session, lambda: self.conclusion, self.has_screen)

    def _start(self) -> None:
        layout = layout_for(self._apps)
        layout.hidden += [self._source] if self._source else []
        layout.memory_bytes = round(self._options.max_memory * 2**30)
        layout.processes = self._options.max_processes
        if not self._options.shell:
            layout.forbid_terminals()
        if self.access:
            from deskwork.envs.desktop.network import gateway

            self._gateway = gateway.Gateway(self.access)
            self._gateway.lay_out(layout)
        self._session = self._new_session(layout)
        if self._gateway:
            self._gateway.open(self._session)
        self._session.screen.has_terminal = self._options.shell
        if self._closed:  # By another thread, which found no sandbox to end.
            self._end_sandbox()
        self.desk = self._new_desk(self._session)
        self._actor = Actor(self._session.screen)
        try:
            if self.has_screen:
                self._session.start_desktop()
            with owned_by("task"):
                self._prepare()
        except Fault:
            # Either names the cause, which an application that was starting may have hidden.
            self._runaway()
            self._session.require_desktop()
            raise
        if self.has_screen:
            self._actor.settle()
            self._session.screen.forget_ids()
        self._session.sandbox.guest.call(terminals.watch)
        self._watching_terminals = True

    def _close(self) -> None:
        if self._session:
            self._note_terminals()
            self.logs()
            self._end_sandbox()

    def _end_sandbox(self) -> None:
        assert self._session
        self._session.close()
        if self._gateway:
            self._gateway.close()

    def _note_terminals(self) -> None:
        if self._session and self._watching_terminals and not self.shell_used:
            with suppress(Fault):
                self.shell_used = self._session.sandbox.guest.within(5).call(terminals.used)

    def _look(self) -> Observation:
        self._note_terminals()
        if not self.has_screen:
            return Observation(self._black(), [], "", error=self._runaway())
        watched = [DISPLAY, MANAGER, BUS]
        self._agents_damage([*self._servers(), BROWSER])
        if not (damage := self._agents_damage(watched)):
            try:
                return self.session.screen.look()
            except Fault:
                if not (damage := self._agents_damage(watched)):
                    self._agents_damage([BROWSER])
                    return self.session.screen.look()  # The browser was closing, and now has.
        self._wrecked = True
        return Observation(self._black(), [], "", error=f"The desktop is gone: {damage}.")

    def _black(self) -> bytes:
        return blank_jpeg(self._size, "black")

    def _perform(self, action: Action) -> str:
        if self._wrecked:
            raise ActionError("The desktop is gone.")
        try:
            if isinstance(action, Read):
                effect, self._output = self._reader.serve(action, self._actor.read)
                return effect
            self._reader.forget()
            if isinstance(action, Python):
                return self._run_code(action.code)
            if isinstance(action, Type) and self._gateway:
                action = action.model_copy(update={"text": self._gateway.as_typed(action.text)})
            if isinstance(action, Goto | NewTab) and not self.session.screen.live_browser():
                self.session.browser()
                action = Goto(url=action.url or "about:blank")
            effect = self._actor.perform(action)
        except Fault:
            if not (damage := self._agents_damage([DISPLAY, MANAGER, BUS, BROWSER])):
                raise
            return f"After this action, {damage}."
        return effect

    def _refresh_for(self, action: Action) -> None:
        # Whether such an action is for a page or a window depends on what is in front by now.
        if isinstance(action, Aimed) and action.element is None and not isinstance(action, Click):
            self._look()

    def _run_code(self, code: str) -> str:
        self.code_kind = "more" if self.code_kind == "more" else kind_of(code)
        self.shell_used |= self.code_kind == "more"
        runner = ["-I", "-"]  # pyautogui cannot be imported without a display.
        if self.has_screen:
            runner = [f"{GUEST_FOLDER}/guest/run_code.py"]
            self._actor.mark()
        ran = self.session.desktop.run(
            ["/opt/desktop/bin/python", *runner],
            stdin=code,
            seconds=CODE_SECONDS,
            limit=MAX_OUTPUT_BYTES,
        )
        self._output = ("[earlier output was cut]\n" if ran.cut else "") + ran.stdout
        if ran.status is not None:
            self.last_code = Ran(ran.status, self._output, ran.stderr)
        if self.has_screen and not self._agents_damage([DISPLAY]):
            self._actor.settle()
        if ran.status is None:
            raise ActionError(f"The code was stopped after {CODE_SECONDS} s.")
        if ran.status:
            raise ActionError(f"{describe('The code', ran.status)}.\n{ran.stderr}".strip())
        self._output += ran.stderr
        return "Ran the code."

    def _servers(self) -> list[str]:
        return [*self.desk.servers]

    def _agents_damage(self, names: list[str]) -> str | None:
        """Say which of these programs the agent has ended. One that ended otherwise is a fault."""
        ended = {name: status for name, status in self.session.ended().items() if name in names}
        if runaway := self._runaway():
            return runaway
        for name, status in ended.items():
            if not agent_ended_it(status, self.used):
                owner: Owner = "application" if name in self._servers() else "harness"
                raise self.session.fault(name, owner, describe(name, status))
        damage = " and ".join(describe(name, status) for name, status in ended.items()) or None
        if ended.keys() - {BROWSER}:  # Closing the browser is no damage: `goto` opens it again.
            self.damage = damage
        return damage

    def _runaway(self) -> str | None:
        """Say which limit the agent has passed. Passing one before it has acted is a fault."""
        if not (passed := self.session.passed_limit()):
            return None
        if not agent_has_acted(self.used):
            raise Fault("application", passed)
        self.damage, self.ending, self._wrecked = passed, "sandbox_limit", True
        return passed

    def _filled_folder(self) -> str | None:
        if agent_has_acted(self.used) and (full := self.session.full_folder()):
            self.damage = full
            return full
        return None


def damaged(damage: str) -> Verdict:
    return Verdict([Check("the application is still running", False, "no damage", damage)])


@contextmanager
def owned_by(owner: Owner, passing: type[Exception] = Fault) -> Iterator[None]:
    """Turn a crash in a task's own code into a fault that names its owner."""
    try:
        yield
    except (Fault, passing):
        raise
    except Exception as error:
        raise Fault(owner, f"{type(error).__name__}: {error}", traceback.format_exc()) from error
