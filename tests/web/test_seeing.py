import pytest

pytestmark = pytest.mark.browser

CONTROLS = [
    *("Open root", "Closed root", "Nested root", "Closed listener", "Declared", "Slotted"),
    *("Banner", "Listener", "Delegated", "First item", "Second item", "Third item", "Fourth item"),
    *("trash", "Print", "run all", "open menu", "Zoom", "Share", "Archive", "Subscribe", "Fast"),
    *("Notes", "Chart link", "Turned", "Zoomed", "wraps over", "Agree", "Card Inner", "Inner"),
    *("Report", "Close report", "Half covered", "Boxless parent", "In form", "Fixed", "Escaped"),
    *("30", "31", "Ann Admin", "North", "Runs"),
]


def test_every_kind_of_control_is_listed_once_and_nothing_else(page):
    assert sorted(page.open("controls").names) == sorted(CONTROLS)
    assert "Plain words" in page.seen.text
    assert "(image: Overdue)" in page.seen.text


def test_a_click_reaches_every_kind_of_control(page):
    page.open("controls")
    for name in CONTROLS:
        page.do("click", name)
    assert page.hits == CONTROLS


def test_names_that_component_libraries_put_in_odd_places(page):
    icon = '<svg class="SvgIcon-root SvgIcon-fontSizeMedium" width=20 height=20 data-testid="{}"/>'
    markup = f"""<button>{icon.format("SaveIcon")}</button>
        <span aria-label="Commit"><button disabled>{icon.format("")}</button></span>
        <table><tr><th id=city>City<tr><td role=cell tabindex=0 aria-labelledby=city>Leeds"""
    page.open("rows").env.run_script(f"void (document.body.innerHTML = {markup!r})")
    page.look()
    assert page.names == ["save", "Commit", "Leeds"]


def test_a_number_field_shows_its_value_and_a_frame_of_no_size_is_passed_over(page):
    markup = """<input type=number value=5432 aria-label=Port>
        <iframe style="border: 0; width: 0; height: 200px" srcdoc="<a href=#>Wide</a>"></iframe>
        <iframe style="border: 0; width: 200px; height: 0" srcdoc="<a href=#>High</a>"></iframe>"""
    page.open("rows").env.run_script(f"void (document.body.innerHTML = {markup!r})")
    assert [(e.name, e.value) for e in page.look().elements] == [("Port", "5432")]


def test_fields_that_component_libraries_draw_themselves(page):
    markup = """<style>#tick { position: absolute; opacity: 0; z-index: -1; margin: 0 }
        [for=tick]::before { content: ""; position: absolute; width: 14px; height: 14px }
        [for=tick] { position: absolute }</style>
        <p style="height: 20px"><input type=checkbox id=tick title=Pick><label for=tick></label>
        <p>Queue <button role=combobox title=Sales>Sales</button>
        <p><a href="#help">Depends on:</a> <input>
        <p>Format <span style="cursor: pointer">csv <input role=combobox></span>"""
    page.open("rows").env.run_script(f"void (document.body.innerHTML = {markup!r})")
    fields = [e.name for e in page.look().elements if e.role.endswith("box")]
    assert fields == ["Pick", "Queue", "Depends on:", "Format"]
    page.do("click", "Pick")
    assert "checked" in page.find("Pick").states


def test_a_web_terminals_line_is_whole_across_colours(page):
    runs = "".join(f"<span style='display: inline-block'>{run}</span>" for run in ("me", ":~", "$"))
    markup = f"<div class=xterm-rows><div>{runs}</div><div><span>next</span></div></div>"
    page.open("rows").env.run_script(f"void (document.body.innerHTML = {markup!r})")
    assert [text.text for text in page.look().texts] == ["me:~$", "next"]


def test_a_label_stands_in_for_its_hidden_checkbox(page):
    box = page.open("controls").find("Subscribe")
    assert (box.role, box.states) == ("checkbox", ("unchecked",))
    page.do("click", box)
    assert "checked" in page.find("Subscribe").states


def test_a_closed_root_that_is_attached_later_is_found(page):
    page.open("rows").env.run_script("document.body.append(host = document.createElement('div'))")
    page.env.run_script("host.style.height = '40px'")
    page.look()
    page.env.run_script("host.attachShadow({mode: 'closed'}).innerHTML = '<button>Late</button>'")
    assert 'button "Late"' in page.look().text


def test_what_cannot_be_seen_or_reached_is_not_offered(page):
    assert page.open("hidden").names == ["Shown", "Folded", "Shown again"]
    assert [text.text for text in page.seen.texts if text.text != "No life"] == [
        "Under glass",
        "A toast",
    ]


def test_a_modal_dialog_hides_the_page_behind_it(page):
    page.open("hidden").env.run_script("$('modal').showModal()")
    page.look()
    assert page.names == ["Yes"]
    assert page.find("Yes").context["dialog"] == "Sure?"
    assert "Under glass" not in page.seen.text


def test_fields_have_names_values_and_states(page):
    page.open("form")
    assert (page.find("Name").value, page.find("Name").states) == ("Old", ("required",))
    assert (page.find("Plan").value, page.find("Plan").enabled) == ("Gold", False)
    assert not page.find("Publish").enabled
    assert page.find("Search").role == "textbox"
    assert page.find("City").context["label"] == "City"
    assert page.find("Rich").value == "Some bold"
    assert page.find("Same", section="Shipping").states == ("checked",)
    assert page.find("Same", section="Billing").states == ("unchecked",)


def test_a_password_never_appears(page):
    page.open("form").do("type", "Password", text="swordfish")
    assert page.env.run_script("$('password').value") == "swordfish"
    page.env.run_script("$('password').type = 'text'")
    for seen in (page.seen, page.look()):
        assert "swordfish" not in f"{seen.text} {seen.elements} {seen.effect}"
    assert "filled" in page.find("Password").states


def test_rows_and_cards_tell_like_named_buttons_apart(page):
    page.open("rows")
    delete = page.find("Delete", row="A-2", section="Orders")
    assert f"A-2 |  | 5 seconds ago | {delete}" in page.seen.text.splitlines()
    assert f'{page.find("Buy", row="Pro")} in row "Pro"' in page.seen.text


def test_ids_last_while_the_page_changes_around_them(page):
    before = page.open("rows").seen.elements
    page.env.run_script("document.body.insertAdjacentHTML('afterbegin', '<button>New</button>')")
    new, *rest = page.look().elements
    assert [element.id for element in rest] == [element.id for element in before]
    assert new.id > max(element.id for element in before)


def test_a_big_page_lists_only_its_viewport(page):
    page.open("big").do("scroll", dy=12_000)
    assert 20 < len(page.seen.elements) < 40
    target = page.seen.elements[10]
    page.do("click", target)
    assert target.context["row"].startswith(f"Row {page.hits[0]} ")


def test_text_keeps_its_lines_and_says_what_lies_beyond(page):
    text = page.open("article").seen.text
    assert "def f(rows):\n    return rows[0]\n" in text
    assert "line 0.\nline 1.\n" in text
    assert "line 100." not in text
    assert text.endswith('px more below, with "Appendix".')
    assert '[1] button "Pay now"' not in text
    text = page.do("scroll", dy=1500).text
    assert "line 100." in text
    assert "line 0." not in text


def test_a_container_says_that_it_has_more(page):
    assert page.open("scrolling").find("Main").states == ("scrollable", "more below")
    page.do("scroll", "Main", dy=100_000)
    assert page.find("Main").states == ("scrollable", "more above")


@pytest.mark.parametrize("name", ["Same", "Cross", "Nested", "Scrolled", "Shrunk"])
def test_controls_in_frames_are_boxed_clicked_and_typed_into(page, name):
    x, y = page.open("frames").find(name).box.center
    page.do("click", name)
    page.do("click", x=x, y=y)
    page.do("type", f"{name} field", text="é")
    assert page.hits == [name, name, "é"]


def test_frames_show_only_what_is_in_sight(page):
    names = page.open("frames").names
    assert "Scriptless" in names
    assert not {"Covered", "Scrolled away"} & set(names)
    assert 'The frame "frame" has' in page.seen.text


def test_a_frame_that_is_written_anew_is_read_anew(page):
    page.open("frames").do("click", "Written")
    page.env.run_script("rewrite('Again')")
    page.look()
    page.do("click", "Again")
    assert page.hits == ["Written", "Again"]


def test_dozens_of_frames_and_frames_that_come_and_go(page):
    page.open("many-frames").env.run_script("churn()")
    for _ in range(5):
        assert page.look().error is None
        assert {"Outside", *(f"F{number}" for number in range(36))} <= set(page.names)


def test_a_page_with_broken_builtins_and_a_strict_policy(page):
    page.open("hostile").do("type", "Field", text="fine")
    assert page.find("Field").value == "fine"
    assert "Pressed \ufffd" in page.do("click", "Press").text


@pytest.mark.usefixtures("npm_packages")
def test_handlers_that_frameworks_delegate(page):
    assert page.open("frameworks").names == ["Clicker", "Presser", "Text", "Day", "Old style"]
    for name in ("Clicker", "Presser", "Old style"):
        page.do("click", name)
    assert page.hits == ["Clicker", "Presser", "Old style"]


def test_half_of_a_character_does_not_leave_the_page(page):
    page.open("rows").env.run_script(
        "document.body.innerHTML = `<button onclick=alert(document.half)></button>`,"
        r"document.querySelector('button').textContent = document.half = 'cut \ud83d', 0"
    )
    page.look()
    page.do("click", "cut \ufffd")
    assert 'alert dialog "cut \ufffd"' in page.seen.effect
    page.do("dialog", accept=True)
    assert page.env.run_script("document.half") == "cut ?"
