"""A browser that keeps an agent to a policy, whatever the agent or the page says."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from deskwork.core import actions as a
from deskwork.core.errors import ActionError, UsageError
from deskwork.core.observation import Observation, Point, Ruling
from deskwork.envs.safety.action_target import drawn_texts, focused_target, targets_of
from deskwork.envs.safety.addresses import Site, is_private
from deskwork.envs.safety.gate import Gate
from deskwork.envs.safety.input import GuardedInput
from deskwork.envs.safety.policy import Policy
from deskwork.envs.safety.risk import ActionTarget, risk_of
from deskwork.envs.safety.secrets import (
    PLACEHOLDER,
    Secrets,
    masked,
    misuse_of_secrets,
    placeholder,
)
from deskwork.envs.web import WebEnv
from deskwork.screen import effects
from deskwork.screen.web.input import ProtocolInput
from deskwork.screen.web.logins import without_login
from deskwork.screen.web.navigation import full_address
from deskwork.screen.web.pointer import Pointer
from deskwork.screen.web.snapshot import Page


class GuardedEnv(WebEnv):
    ending = "stopped"

    def __init__(self, url: str | None, policy: Policy, goal: str = "", **browser: Any) -> None:
        super().__init__(None, **browser)
        self._policy = policy
        self._goal = goal
        self._secrets = Secrets(policy.secret_values())
        try:
            self._first = None if url is None else full_address(url)
        except ActionError as error:
            raise UsageError(str(error)) from None
        start = [Site.starting_at(self._first)] if self._first else []
        sites = [*start, *policy.sites()]
        self._gate = Gate(sites, start_is_private=bool(sites) and is_private(sites[0].host))
        self._rulings: list[Ruling] = []
        self._stopped = False

    @property
    def instruction(self) -> str:
        names = ", ".join(map(placeholder, self._policy.secret_values()))
        about = f"Secrets are entered by typing {names} just so; you never see their values.\n\n"
        return (about if names else "") + self._secrets.hidden(self._goal)

    @property
    def finished(self) -> bool:
        return self._stopped

    def release(self) -> None:
        """Nobody is asked at the end, so what would need approval is dropped, not let go."""
        if not (self._browser and (held := self._browser.tabs.held)):
            return
        ups: list[a.Action] = [a.MouseUp(button=button) for button in held.buttons]
        ups += [a.KeyUp(keys=key) for key in held.keys]
        with suppress(ActionError):
            if not any(map(self._is_doubtful, ups)):
                super().release()
        held.keys, held.buttons = [], []

    def _begin_step(self) -> None:
        super()._begin_step()
        self._rulings = []

    def _refresh_for(self, action: a.Action) -> None:
        # A risk can depend on what is around a target, such as a dialog that has just opened.
        with suppress(ActionError):
            pointer = self._pointer()
            pointer.snapshot.read(pointer.tab)

    def _disclose(self, seen: Observation) -> Observation:
        hide = self._secrets.hidden
        return replace(
            seen,
            text=hide(seen.text),
            url=seen.url and hide(seen.url),
            error=seen.error and hide(seen.error),
            effect=seen.effect and hide(seen.effect),
            rulings=[*self._rulings],
        )

    def _hidden(self, text: str) -> str:
        return self._secrets.hidden(text)

    def logs(self) -> dict[str, str]:
        return {name: self._secrets.hidden(text) for name, text in super().logs().items()}

    def _start(self) -> None:
        super()._start()
        tabs = self.browser.tabs
        if self._cdp:
            self._gate.exempt = {
                tab.id for tab in tabs.all if self._first or self._gate.refusal(tab.url)
            }
        self._gate.install(tabs)
        if self._first:
            try:
                self._carry_out(a.NewTab(url=self._first) if self._cdp else a.Goto(url=self._first))
            except ActionError as error:
                self._error = str(error)

    def _close(self) -> None:
        super()._close()
        self._gate.close()

    def _read(self) -> Page:
        page = super()._read()
        # Some ways to a page make no request: the history, a service worker, a person's own input.
        if why := self._refusal_to_be_here():
            self._rule("look", "refused", why)
            hint = "Use goto or new_tab to return to an allowed site."
            return Page(size=page.size, error=f"This page is not shown: {why}. {hint}")
        if self._gate.exempt:  # The titles of the user's own tabs are not the agent's business.
            page.view.header = [line for line in page.view.header if not line.startswith("Tabs:")]
        boxes = self._secrets.hide_in(page.view)
        if self._secrets and page.screenshot:
            try:
                drawn = drawn_texts(self.browser.tabs.current)
                boxes += [box for text, box in drawn if self._secrets.are_in(text)]
                page.screenshot = masked(page.screenshot, boxes)
            except ActionError:
                page.screenshot = None  # Better no picture than one that could not be checked.
        return page

    def _perform(self, action: a.Action) -> str:
        if self._stopped:
            raise ActionError("The person has stopped this run.")
        self._record_refusals()  # What the page tried on its own is not this action's doing.
        described = self._vet(action)
        if isinstance(action, a.Type) and PLACEHOLDER.search(action.text):
            return self._watching(lambda: self._type_secret(action, described))
        if isinstance(action, a.Select):
            # A custom list is worked by clicks of its own, each of which has to pass as well.
            device = GuardedInput(self.browser.tabs, before_click=self._vet_point)
            return self._watching(lambda: self.browser.perform(action, device))
        if isinstance(action, a.Press) and action.repeat > 1:
            return self._press_repeatedly(action)
        return self._carry_out(action)

    def _press_repeatedly(self, action: a.Press) -> str:
        """One press may move the focus to something that the next would set off."""
        once = a.Press(keys=action.keys)
        approved = self._targets(once)
        for _ in range(action.repeat):
            if self._targets(once) != approved and self._is_doubtful(once):
                self._vet(once)
                approved = self._targets(once)
            self._carry_out(once)
            if self.browser.tabs.current.dialog:
                return f"Pressed {action.keys} until the page opened a dialog."
            self._refresh_for(once)
        return effects.pressed(action)

    def _vet(self, action: a.Action) -> str:
        """Raise unless the action may go ahead. Returns its description."""
        targets = self._targets(action)
        described = self._secrets.hidden(_describe(action, targets))
        why = self._forbidden(action, targets) or misuse_of_secrets(action, targets, self._secrets)
        if why:
            raise self._refuse(described, why)
        risk = risk_of(action, targets, self.browser.tabs.held.keys)
        if isinstance(action, a.Type) and self._secrets.filled_in(action.text) != action.text:
            risk = risk or "it types a secret"
        self._seek_approval(described, risk)
        if targets != self._targets(action):
            raise ActionError("The target changed while the action was being approved. Look again.")
        return described

    def _vet_point(self, point: Point) -> None:
        if self._is_doubtful(click := a.Click(x=point.x, y=point.y)):
            self._vet(click)

    def _is_doubtful(self, action: a.Action) -> bool:
        targets = self._targets(action)
        return bool(
            self._forbidden(action, targets)
            or misuse_of_secrets(action, targets, self._secrets)
            or risk_of(action, targets, self.browser.tabs.held.keys)
        )

    def _targets(self, action: a.Action) -> list[ActionTarget]:
        return targets_of(action, self._pointer(), self.browser.tabs.pointer_at)

    def _forbidden(self, action: a.Action, targets: list[ActionTarget]) -> str | None:
        """Why an action is not allowed, whoever would approve it."""
        tabs = self.browser.tabs
        if isinstance(action, a.Goto | a.NewTab):
            url = full_address(action.url or "about:blank")
            if isinstance(action, a.NewTab) or tabs.current.id not in self._gate.exempt:
                return self._gate.refusal(url)
        if isinstance(action, a.SwitchTab | a.CloseTab):
            tab = tabs.current if action.index is None else tabs.at(action.index)
            return "that tab is the user's own" if tab.id in self._gate.exempt else None
        if isinstance(action, a.Focus):
            if self._gate.exempt:  # Even the refusal must not tell what their titles hold.
                return "the user's own tabs are open here, so use switch_tab"
            return None
        if isinstance(action, a.Type) and tabs.held and PLACEHOLDER.search(action.text):
            return "a secret cannot be typed while a key or button is held down"
        if isinstance(action, a.Select) and tabs.held.keys:
            return "an option cannot be chosen while a key is held down"
        if isinstance(action, a.Back) and tabs.current.id not in self._gate.exempt:
            return None
        if isinstance(action, a.Select) and not action.option.isprintable():
            return "an option cannot hold keys such as Enter"
        addresses = [target.address for target in targets]
        if action.is_input and not action.is_passive:
            addresses += [target.framed_address for target in targets if target.framed_address]
        why = next(filter(None, map(self._gate.refusal, addresses)), None)
        return self._refusal_to_be_here() or (why and f"it acts in another site's frame ({why})")

    def _refusal_to_be_here(self) -> str | None:
        tab = self.browser.tabs.current
        if tab.id in self._gate.exempt:
            return "this tab is the user's own"
        return self._gate.refusal(tab.url or "about:blank")

    def _seek_approval(self, described: str, risk: str | None) -> None:
        approve, person = self._policy.approve, self._policy.person
        why = risk or "every action needs approval"
        if approve == "never" or (approve == "risky" and not risk):
            self._rule(described, "allowed", risk or "it looks harmless")
            return
        if not person:
            raise self._refuse(described, f"{why}, and nobody is at a terminal to approve it")
        page = self._secrets.hidden(self.browser.tabs.current.url)[:200]
        answer = person.ask(f"The agent wants to {described} on {page}; {why}.")
        if answer.word == "accept":
            self._rule(described, "accepted", why)
            return
        note = answer.note
        if answer.word == "take over":
            self._gate.is_open = True
            try:
                note = person.take_over()
            finally:
                self._gate.is_open = False
        self._stopped = answer.word == "stop"
        verdict = {"take over": "taken over", "stop": "stopped"}.get(answer.word, "rejected")
        self._rule(described, verdict, why, note)
        their_note = f" Their note: {note}" if note else ""
        raise ActionError(f"Not done: {verdict} by the person.{their_note}")

    def _type_secret(self, action: a.Type, described: str) -> str:
        """Focus first, then check before each key, since a frame can take the keyboard at will."""

        def require_own_field() -> None:
            target = focused_target(self._pointer())
            why = self._gate.refusal(target.address)
            if not why and target.kind not in ("line", "box"):
                why = "it is no text field"
            if why:
                raise self._refuse("type a secret", f"the keyboard is elsewhere ({why})")

        if action.has_target:
            self._carry_out(action.model_copy(update={"text": ""}))
        require_own_field()
        device = GuardedInput(self.browser.tabs, before_key=require_own_field)
        self.browser.perform(a.Type(text=self._secrets.filled_in(action.text)), device)
        return f"Did this: {described}."

    def _carry_out(self, action: a.Action) -> str:
        perform = super()._perform
        return self._watching(lambda: perform(action))

    def _watching(self, work: Callable[[], str]) -> str:
        """Do the work, and report a navigation that it set off and the gate turned back."""
        try:
            effect = work()
        except ActionError as error:
            raise ActionError(self._record_refusals() or str(error)) from None
        if refusal := self._record_refusals():
            raise ActionError(f"{effect} That was done, but it led away. {refusal}")
        return effect

    def _record_refusals(self) -> str | None:
        """Record the gate's refusals, close any pop-up that they left empty, and word the last."""
        tabs, refused = self.browser.tabs, dict(self._gate.take_refusals())
        for tab in [tab for tab in tabs.all if tab.id in refused]:
            if tab.url in ("", "about:blank") and len(tabs.all) > 1:
                with suppress(ActionError):
                    tabs.close(tab)
        return str(self._refuse("leave the site", [*refused.values()][-1])) if refused else None

    def _pointer(self) -> Pointer:
        return self.browser.pointer(ProtocolInput(self.browser.tabs))

    def _refuse(self, described: str, why: str) -> ActionError:
        self._rule(described, "refused", why)
        return ActionError(f"The safety policy does not let you {described}: {why}.")

    def _rule(self, action: str, verdict: str, why: str, note: str = "") -> None:
        ruling = Ruling(*map(self._secrets.hidden, (action, verdict, why, note)))
        if ruling not in self._rulings:
            self._rulings.append(ruling)


def _describe(action: a.Action, targets: list[ActionTarget]) -> str:
    fields = a.action_json(action)
    if "url" in fields:
        fields["url"] = without_login(fields["url"])
    said_otherwise = {"type", "element", "x", "y", "source", "waypoints", "target"}
    values = [f"{k}={v!r}"[:300] for k, v in fields.items() if k not in said_otherwise]
    return (
        " ".join([action.type, " to ".join(map(str, targets)), *values]).replace("  ", " ").strip()
    )
