import pytest

from deskwork.core.steps import Find

pytestmark = pytest.mark.browser

ICON = "<svg width=16 height=16 {}></svg>"
LIGATURE = """<i style="font-family: 'Material Icons'">{}</i>"""
SWITCH = """<label class="ui-switch__root" {}><input type=checkbox hidden>
    <span style="display: inline-block; width: 30px; height: 16px"></span></label>"""

# The markup, and the role and name of its first element: now, and as version 0.1 had them.
RENAMED = [
    (
        f"<button>{LIGATURE.format('delete')} Remove</button>",
        "button:Remove",
        "button:delete Remove",
    ),
    (f"<button>{LIGATURE.format('more_vert')}</button>", "button:more vert", "button:more_vert"),
    (
        "<a href=#><svg width=16 height=16 aria-label='Text type icon'></svg> city</a>",
        "link:city",
        "link:Text type icon city",
    ),
    (
        f"<div role=tab>SQL <button aria-label=Close>{ICON.format('')}</button></div>",
        "tab:SQL",
        "tab:SQL Close",
    ),
    (f"<a href=#>{ICON.format('alt=$alt data-title=Options')}</a>", "link:options", "link:$alt"),
    (
        f"<button aria-label='Press shift+c to clear'>{ICON.format('')}</button>",
        "button:Clear (shift+c)",
        "button:Press shift+c to clear",
    ),
    (
        f"<a href=/dags/sales/runs/2025-03-01/tasks/load>{ICON.format('')}</a>",
        "link:load in 2025-03-01",
        "link:/dags/sales/runs/2025-03-01/tasks/load",
    ),
    (
        f"<div><h2>nightly</h2><div style='margin: 50px'>{SWITCH.format('')}</div></div>",
        "switch:Toggle nightly",
        "checkbox:",
    ),
    (f"<p>Running {SWITCH.format('')}", "switch:Running", "checkbox:"),
    (
        "<table><tr><td width=200><input type=checkbox><td>Order 17<td>Paid</table>",
        "checkbox:Select Order 17",
        "checkbox:",
    ),
    (
        """<div role=tree><span role=checkbox aria-label="Select tree node"
        style="display: inline-block; width: 14px; height: 14px"></span> Revenue</div>""",
        "checkbox:Select Revenue",
        "checkbox:Select tree node",
    ),
    (
        """<div style="cursor: pointer; position: relative"><input role=combobox aria-label=Kind>
        <span style="position: absolute; inset: 0">Value</span></div>""",
        "combobox:Kind",
        "clickable:Value",
    ),
    (
        "<div style='cursor: col-resize; width: 6px; height: 90px'>",
        "separator:Resize width",
        "separator:",
    ),
]


@pytest.mark.parametrize(("markup", "now", "then"), RENAMED, ids=[row[1] for row in RENAMED])
def test_a_poor_name_is_mended_and_still_found(page, markup, now, then):
    element = page.show(markup).seen.elements[0]
    assert f"{element.role}:{element.name}" == now
    for names in (now, then):
        assert Find(*names.split(":", 1)).all(page.seen) == [element]


def test_a_new_name_or_column_makes_no_old_locator_ambiguous(page):
    page.show(f"""<button>Save</button> <button>{LIGATURE.format("save")} Save</button>
        <table><tr><th>Who<th>Owner<tr><td>Owner Ann<td><a href=#>Edit</a>
        <tr><td>Bo<td><a href=#>Edit</a></table>""")
    save, _, edit, _ = page.seen.elements
    assert Find("button", "Save").all(page.seen) == [save]
    assert Find("link", within="Owner").all(page.seen) == [edit]


def test_a_trees_row_and_its_tick_box_are_named_by_what_is_drawn(page):
    page.show("""<div role=tree><div role=treeitem><span role=checkbox aria-label="Select tree node"
        style="display: inline-block; width: 14px; height: 14px"></span> Revenue</div></div>""")
    assert page.names == ["Revenue", "Select Revenue"]


def test_a_tab_in_a_tab_is_listed_once(page):
    inner = "<div role=tab aria-selected=true>SQL <button>Close</button></div>"
    page.show(f"<div role=tab aria-selected=true>{inner}</div>")
    assert [element.role for element in page.seen.elements] == ["tab", "button"]


def test_a_label_is_not_offered_beside_its_control(page):
    page.show("""<style>label, h2 { cursor: pointer }</style>
        <h2><label for=title>Title</label></h2><input id=title>
        <p><label for=size>Size</label></p><div id=size role=combobox>Large</div>
        <label><span role=switch aria-checked=true style="padding: 8px"></span> Dark</label>""")
    found = [(element.role, element.name) for element in page.seen.elements]
    assert found == [("textbox", "Title"), ("combobox", "Size"), ("switch", "Dark")]


def test_toggles_say_whether_they_are_pressed(page):
    page.show("""<button aria-pressed=true>A</button><button aria-pressed=false>B</button>
        <button class="btn active">C</button><button data-state=on>D</button><button>E</button>""")
    states = [element.states for element in page.seen.elements]
    assert states == [("pressed",), ("unpressed",), ("pressed",), ("pressed",), ()]


def test_what_lies_behind_a_dialog_is_left_out_of_the_text_only(page):
    seen = page.show("""<p>Behind <button disabled>Apply</button></p>
        <div style="position: fixed; inset: 0"><div role=dialog style="margin: 200px">
        Sure? <button>Yes</button></div></div>""").seen
    assert seen.text.splitlines()[1:] == [f"Sure? | {page.find('Yes')}"]
    assert page.names == ["Apply", "Yes"]
    assert seen.shows("Behind")


def test_a_very_deep_branch_hides_nothing(page):
    page.show("<button>Top</button>").env.run_script("""{ let at = document.body;
        for (let n = 0; n < 1500; n++) at = at.appendChild(document.createElement("div"));
        at.innerHTML = "<button>Deep</button>"; }""")
    page.look()
    assert page.names == ["Top", "Deep"]
    page.do("click", "Deep")
