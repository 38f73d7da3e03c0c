import pytest

pytestmark = pytest.mark.browser

COVER = "<div style='position: fixed; inset: 0; background: white'>Accept cookies</div>"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("$('action').remove()", "has been removed"),
        ("$('action').hidden = true", "is now hidden"),
        ("$('action').disabled = true", "is disabled"),
        ("$('action').textContent = 'Destroy'", 'it now reads "Destroy"'),
        (f'document.body.insertAdjacentHTML("beforeend", "{COVER}")', 'by "Accept cookies"'),
        ("$('action').onpointerenter = () => ($('action').textContent = 'Destroy')", "Destroy"),
    ],
)
def test_a_target_that_changed_is_not_clicked(page, change, said):
    page.open("rows").env.run_script(change)
    assert said in page.attempt("click", "Save")
    assert page.hits == []


def test_a_node_that_went_to_another_row_is_not_clicked(page):
    stale = page.open("rows").find("Delete", row="A-1")
    page.env.run_script("shiftRows()")
    # The second attempt comes after a fresh look, which must not revive the id.
    for _ in range(2):
        error = page.attempt("click", stale)
        assert 'its row was "A-1' in error
        assert 'is now "A-2' in error
    page.do("click", page.find("Delete", row="A-2"))
    assert page.hits == ["A-2"]


def test_a_row_that_only_moved_or_aged_is_clicked(page):
    target = page.open("rows").find("Delete", row="A-1")
    page.env.run_script("$('rows').rows[0].cells[2].textContent = '9 seconds ago'")
    page.env.run_script("$('rows').append($('rows').rows[0])")
    page.do("click", target)
    assert page.hits == ["A-1"]


def test_an_overlay_in_the_parent_stops_a_click_in_a_frame(page):
    page.open("frames").env.run_script(f'document.body.insertAdjacentHTML("beforeend", "{COVER}")')
    assert "is covered by" in page.attempt("click", "Cross")
    assert page.hits == []


def test_a_target_that_was_scrolled_away_is_brought_back(page):
    target = page.open("scrolling").find("main 1")
    page.do("scroll", dy=2000)
    page.do("click", target)
    assert page.hits == ["main 1"]


def test_bad_targets_are_explained(page):
    old = page.open("rows").find("Save")
    assert "no element 999999" in page.attempt("click", element=999_999)
    assert "outside the page" in page.attempt("click", x=5000, y=5)
    assert "left or reloaded" in page.open("rows").attempt("click", old)


def test_other_clicks_and_hovering(page):
    page.open("dragging").do("click", "Target", count=2)
    page.do("click", "Target", button="right")
    assert page.hits == ["double", "context"]
    page.do("hover", "Hover me")
    assert "Revealed" in page.names


def test_html_drag_and_drop(page):
    page.open("dragging").do("drag", source=page.find("Card"), target=page.find("Bin"))
    assert page.hits == ["dropped card"]


def test_dragging_with_pointer_events(page):
    page.open("dragging").do("drag", source=page.find("Knob"), target=[600, 400])
    assert page.hits == ["released 600,400"]


def positions(page):
    return page.env.run_script("[scrollY, ...['side', 'main', 'terms'].map(id => $(id).scrollTop)]")


def test_scrolling_moves_the_container_that_holds_the_content(page):
    page.open("scrolling").do("scroll", dy=300)
    assert positions(page) == [0, 0, 300, 0]
    page.do("scroll", "side 1", dy=200)
    assert positions(page) == [0, 200, 300, 0]
    page.env.run_script("$('modal').showModal()")
    page.do("scroll", dy=50)
    assert positions(page) == [0, 200, 300, 50]


def test_scrolling_a_long_page_is_not_caught_by_a_small_box(page):
    page.open("article").do("scroll", dy=300)
    assert page.env.run_script("[scrollY, document.querySelector('textarea').scrollTop]") == [
        300,
        0,
    ]


def test_scrolling_says_when_nothing_moved(page):
    assert "No scroll position changed" in page.open("rows").do("scroll", dy=300).effect
    assert "No scroll position changed" not in page.open("article").do("scroll", dy=300).effect


def test_scrolling_finds_a_frame(page):
    page.open("frames").do("scroll", dy=-2000)
    assert "Scrolled away" in page.names


def test_a_tick_box_whose_label_is_all_link_is_ticked(page):
    page.show("""
        <style>
          p { position: relative; padding-left: 24px }
          input, label::before { position: absolute; left: 0; width: 16px; height: 16px; margin: 0 }
          input { z-index: -1; opacity: 0 }
          label::before { content: ""; outline: solid }
        </style>
        <p><input id=terms type=checkbox><label for=terms><a href=#read>The terms</a></label></p>
    """)
    page.do("click", next(each for each in page.seen.elements if each.role == "checkbox"))
    assert page.env.run_script("[$('terms').checked, location.hash]") == [True, ""]
