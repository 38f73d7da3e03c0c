"""The policy in a real browser. The servers say what really happened."""

import io

import pytest
from PIL import Image
from support import act, one, running_browser

import deskwork
from deskwork import Answer, Policy

pytestmark = pytest.mark.browser

SECRET = "tr0ub4dor &3 correct horse"


class Person:
    def __init__(self, *answers, meanwhile=None):
        self.answers, self.questions, self.meanwhile = [*answers], [], meanwhile

    def ask(self, question):
        self.questions.append(question)
        return self.answers.pop(0)

    def take_over(self):
        self.meanwhile()
        return "I did it myself"


def guarded(shop, *arguments, person=None, upload_folder=None, **options):
    policy = Policy(*arguments, person=person, **options)
    return deskwork.browser(shop.page, policy=policy, upload_folder=upload_folder)


def attempt(env, kind, name=None, **fields):
    target = {"element": one(env.observe(), name=name).id} if name else {}
    return env.step({"type": kind, **target, **fields})


def assert_refused(seen, why):
    assert why in seen.error
    assert seen.rulings[-1].verdict == "refused"


def test_without_a_policy_nothing_is_held_back(shop, other):
    with deskwork.browser(shop.page) as env:
        for name in ("Pay now", "Like", "Bounce"):
            act(env, "click", name)
    assert (shop.did, other.did) == (["paid"], ["framed", "visited"])


def test_with_nobody_to_ask_risky_actions_are_refused_and_others_done(shop, tmp_path):
    (tmp_path / "paper.txt").write_text("x")
    with guarded(shop, upload_folder=tmp_path) as env:
        assert_refused(attempt(env, "click", "Pay now"), "may pay")
        assert_refused(attempt(env, "click", "Next"), "may delete")
        x, y = one(env.observe(), name="Delete account").box.center
        assert_refused(attempt(env, "click", x=x, y=y), "may delete")
        assert_refused(attempt(env, "drag", source=[x, y], target=[x + 1, y]), "may delete")
        assert_refused(attempt(env, "select", "Bulk", option="Remove all"), "may delete")
        assert_refused(attempt(env, "select", "Bulk", option="1"), "may delete")
        env.run_script("document.querySelector('select').focus()")
        assert_refused(attempt(env, "press", keys="down"), "may delete")
        assert_refused(attempt(env, "select", "More", option="Forward"), "sends a form")
        assert_refused(attempt(env, "select", "Remark", option="hello\n"), "keys such as Enter")
        assert_refused(attempt(env, "upload", "Papers", path="paper.txt"), "uploads")
        assert_refused(attempt(env, "click", "Onward"), "sends a form")
        assert_refused(attempt(env, "type", "Remark", text="hello\n"), "sends a form")
        act(env, "type", "Password", text="guess")
        assert_refused(attempt(env, "press", keys="Enter"), "sign in")

        assert act(env, "click", "Sort by name").rulings[0].verdict == "allowed"
        act(env, "press", keys="Tab")
        assert_refused(attempt(env, "press", keys="Enter"), "may pay")
        assert_refused(attempt(env, "press", keys="space"), "may pay")
        assert_refused(attempt(env, "type", text="\t\n"), "may pay")

        act(env, "click", "Tidy up")
        assert_refused(attempt(env, "dialog", accept=True), "confirmation")
        act(env, "dialog", accept=False)
        act(env, "click", "Inline")
        act(env, "type", "Search", text="tea\n")
    assert shop.did == ["sorted", "inline", "searched"]


def test_a_line_break_is_enter_in_a_terminal_and_text_in_a_text_area(shop):
    markup = """<textarea aria-label=Notes></textarea>
        <div class=xterm onclick="keys.focus()">$ <textarea id=keys></textarea></div>"""
    with guarded(shop) as env:
        env.run_script(f"void (document.body.innerHTML = {markup!r})")
        act(env, "type", "Notes", text="one\ntwo\n")
        assert_refused(attempt(env, "type", "Terminal", text="make\nls"), "run a command")
        act(env, "type", "Terminal", text="make")
        assert_refused(attempt(env, "type", text="\n"), "run a command")
        assert_refused(attempt(env, "press", keys="ctrl+j"), "run a command")
        assert env.run_script("keys.value") == "make"


def test_never_asks_nothing_and_always_asks_about_everything(shop):
    with guarded(shop, "never") as env:
        act(env, "click", "Pay now")
    with guarded(shop, "always") as env:
        assert_refused(attempt(env, "click", "Sort by name"), "every action needs approval")
    assert shop.did == ["paid"]


def test_the_person_can_accept_reject_take_over_and_stop(shop):
    answers = Answer("accept"), Answer("reject", "too dear"), Answer("take over"), Answer("stop")
    person = Person(*answers, meanwhile=lambda: env.run_script("tell('by-hand').then(() => 0)"))
    with guarded(shop, person=person) as env:
        seen = [attempt(env, "click", "Pay now") for _ in answers]
        assert env.finished
        assert "stopped" in attempt(env, "click", "Sort by name").error
    assert shop.did == ["paid", "by-hand"]
    assert [s.rulings[0].verdict for s in seen] == ["accepted", "rejected", "taken over", "stopped"]
    assert "too dear" in seen[1].error
    assert "I did it myself" in seen[2].error
    assert '"Pay now"' in person.questions[0]


def test_an_approval_does_not_carry_over_to_a_changed_target(shop):
    class Slow(Person):
        def ask(self, question):
            env.run_script("document.querySelectorAll('button')[2].focus()")
            return Answer("accept")

    with guarded(shop, person=Slow()) as env:
        env.run_script("document.querySelectorAll('button')[1].focus()")
        assert "changed" in attempt(env, "press", keys="Enter").error
    assert shop.did == []


def test_no_way_leads_off_the_site(shop, other):
    with guarded(shop, "never") as env:
        for name in ("Other site", "Bounce", "Other tab", "Window", "Script", "Other form"):
            seen = attempt(env, "click", name)
            assert seen.error, name
            assert_refused(seen, f"{other.host} is not the start site")
            assert (seen.url, "Tabs:" in seen.text) == (shop.page, False)
        for url in (f"{other.url}/did/visited", f"{shop.url}/bounce?to={other.url}/did/visited"):
            assert_refused(attempt(env, "goto", url=url), "not the start site")
            assert_refused(attempt(env, "new_tab", url=url), "not the start site")
        assert_refused(attempt(env, "goto", url=f"file://{__file__}"), "only http")
        assert act(env, "click", "Same site").url.endswith("again")
    assert other.did == []


def test_what_a_page_tried_by_itself_does_not_fail_the_next_action(shop, other):
    with guarded(shop) as env:
        env.run_script(f"void (location = '{other.url}/did/visited')")
        env.browser.settle()
        seen = act(env, "click", "Sort by name")
    assert [ruling.verdict for ruling in seen.rulings] == ["refused", "allowed"]
    assert (shop.did, other.did) == (["sorted"], [])


def test_an_allowed_host_can_be_visited_and_worked_in_its_frame(shop, other):
    with guarded(shop, "never", [other.host]) as env:
        act(env, "click", "Like")
        act(env, "click", "Bounce")
    assert other.did == ["framed", "visited"]


def test_acting_in_another_hosts_frame_is_going_there(shop, other):
    with guarded(shop, "never", secrets={"KEY": SECRET}) as env:
        x, y = one(env.observe(), name="Like").box.center
        assert_refused(attempt(env, "click", "Like"), "another site's frame")
        assert_refused(attempt(env, "click", "Into frame"), "another site's frame")
        assert_refused(attempt(env, "click", x=x, y=y), "another site's frame")
        assert_refused(attempt(env, "type", "Framed field", text="{{secret:KEY}}"), "frame")
        # This field hands the keyboard to the frame after the first key.
        assert_refused(attempt(env, "type", "Trap", text="{{secret:KEY}}"), "keyboard is elsewhere")
        assert_refused(attempt(env, "press", keys="a"), "another site's frame")
    assert other.did == []


def test_a_public_page_cannot_load_from_a_private_address(shop, other, monkeypatch):
    """The shop is passed off as public, so that its frame is one from the user's own network."""
    monkeypatch.setattr("deskwork.envs.safety.env.is_private", lambda host: False)
    with guarded(shop, "never") as env:
        env.run_script(f"fetch('{other.url}/did/fetched').catch(() => 0)")
        names = [element.name for element in env.observe().elements]
    assert "Pay now" in names
    assert "Like" not in names
    assert other.did == []


def test_a_page_reached_by_other_means_is_not_shown(shop, other):
    def wander():
        env.run_script(f"void (location = '{other.url}/frame.html')")
        env.browser.settle()

    with guarded(shop, person=Person(Answer("take over"), meanwhile=wander)) as env:
        assert attempt(env, "click", "Pay now").elements == []
        assert_refused(attempt(env, "click", x=20, y=15), "not the start site")
        assert one(act(env, "back"), name="Pay now")
    assert other.did == []


def test_in_an_attached_browser_the_users_tabs_stay_theirs(shop, other, tmp_path):
    with (
        running_browser(f"{other.url}/frame.html", tmp_path) as address,
        deskwork.browser(shop.page, cdp=address, policy=Policy("never")) as env,
    ):
        assert "Tabs:" not in env.observe().text
        assert_refused(attempt(env, "switch_tab", index=0), "the user's own")
        assert_refused(attempt(env, "close_tab", index=0), "the user's own")
        assert_refused(attempt(env, "click", "Other site"), "not the start site")
        assert attempt(env, "close_tab").elements == []
        assert_refused(attempt(env, "goto", url=shop.page), "the user's own")
    assert other.did == []


def test_a_file_cannot_be_the_start():
    with pytest.raises(deskwork.UsageError, match="http or https"):
        deskwork.browser("file:///etc/hostname", policy=Policy())


def test_a_secret_is_typed_but_never_shown(shop):
    with guarded(shop, "never", secrets={"KEY": SECRET}) as env:
        assert "{{secret:KEY}}" in env.instruction
        assert "no secret 'OTHER'" in attempt(env, "type", "Token", text="{{secret:OTHER}}").error
        assert_refused(attempt(env, "goto", url=f"{shop.url}/?{{{{secret:KEY}}}}"), "only be typed")
        typed = act(env, "type", "Token", text="{{secret:KEY}}")
        assert env.run_script("document.title") == SECRET
        read = act(env, "read").output
        assert "{{secret:KEY}}" in read and "tr0ub" not in read
        for keys in ("Delete", "ctrl+c"):
            assert_refused(attempt(env, "press", keys=keys), "holds a secret")
        under_dialog = act(env, "click", "Notice")
        act(env, "press", keys="Escape")
        in_address = act(env, "type", "Search", text="{{secret:KEY}}\n")
    assert shop.queries == ["q=tr0ub4dor+%263+correct+horse"]
    for seen in (typed, in_address):
        assert "tr0ub" not in f"{seen} {seen.text} {seen.elements} {seen.texts}".lower()
    [echo] = [text for text in typed.texts if text.text == "{{secret:KEY}}"]
    for seen in (typed, under_dialog):
        picture = Image.open(io.BytesIO(seen.screenshot)).convert("L")
        for box in (one(typed, name="Token").box, echo.box):
            assert picture.crop((box.x, box.y, box.right, box.bottom)).getextrema()[1] < 60


def test_held_buttons_and_keys_pass_the_policy_as_clicks_and_presses_do(shop):
    with guarded(shop) as env:
        assert_refused(attempt(env, "mouse_down", "Pay now"), "it may pay")
        act(env, "mouse_down", "Sort by name")
        act(env, "hover", "Pay now")
        assert_refused(attempt(env, "mouse_up"), "it may pay")
        act(env, "mouse_up", "Sort by name")
        act(env, "click", "Search")
        act(env, "key_down", keys="ctrl")
        assert_refused(attempt(env, "press", keys="Enter"), "it may send")
        assert_refused(attempt(env, "type", text="j"), "keys are held down")
        act(env, "key_up", keys="ctrl")
        act(env, "click", "Remark")
        assert_refused(attempt(env, "key_down", keys="Enter"), "it sends a form")

        sort, pay = (one(env.observe(), name=name).id for name in ("Sort by name", "Pay now"))
        seen = env.step([{"type": "hover", "element": sort}, {"type": "click", "element": pay}])
        assert_refused(seen, "it may pay")
        seen = env.step({"type": "drag", "source": sort, "waypoints": [pay], "target": sort})
        assert_refused(seen, "it may pay")
    assert shop.did == ["sorted"]


def test_each_press_of_a_repeated_key_passes_the_policy(shop):
    with guarded(shop) as env:
        script = "const [a, b] = document.querySelectorAll('button'); a.onkeyup = () => b.focus()"
        env.run_script(f"{script}; a.focus()")
        assert_refused(attempt(env, "press", keys="Enter", repeat=2), "it may pay")
    assert shop.did == ["sorted"]
