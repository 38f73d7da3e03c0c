"""Dialogs, tabs, history and files."""

import pytest

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("accept", [True, False])
def test_the_agent_decides_on_a_confirm_dialog(page, accept):
    button = page.open("windows").find("Delete")
    assert 'Dialog (confirm): "Delete all?"' in page.do("click", button).text
    assert "Delete all?" in page.look().text
    assert "dialog action" in page.attempt("click", button)
    page.do("dialog", accept=accept)
    assert page.hits == [accept]


def test_a_prompt_takes_text_or_keeps_its_default(page):
    page.open("windows")
    for answer in ({"text": "Bo"}, {}):
        page.do("click", "Ask")
        page.do("dialog", accept=True, **answer)
    assert page.hits == ["Bo", "Ann"]


def test_dialogs_that_come_late_and_in_a_row(page):
    assert '"One"' in page.open("windows").do("click", "Alerts").text
    assert '"Two"' in page.do("dialog", accept=True).text
    assert "Dialog" not in page.do("dialog", accept=True).text
    assert "No browser dialog" in page.attempt("dialog", accept=True)


def test_navigating_dismisses_a_dialog(page):
    page.open("windows").do("click", "Delete")
    assert "Orders" in page.open("rows").seen.text


def test_a_page_that_asks_before_it_is_left(page):
    page.open("windows").do("click", "Guard")
    assert "Dialog (beforeunload)" in page.do("click", "Same tab").text
    assert page.do("dialog", accept=False).url.endswith("windows.html")
    assert "Dialog (beforeunload)" in page.open("rows").seen.text
    assert "Orders" in page.do("dialog", accept=True).text


def test_the_agent_follows_a_new_tab_and_can_return(page):
    link = page.open("windows").find("New tab")
    assert 'Tabs: 0 "windows", 1 "rows" (current)' in page.do("click", link).text
    assert "another tab" in page.attempt("click", link)
    assert page.do("switch_tab", index=0).url.endswith("windows.html")
    assert page.find("New tab").id == link.id
    assert "no tab 5" in page.attempt("switch_tab", index=5)
    assert "Tabs:" not in page.do("close_tab", index=1).text


def test_a_popup_that_closes_itself(page):
    assert "Now on tab 1" in page.open("windows").do("click", "Popup").effect
    assert "The tab closed. Now on tab 0" in page.do("click", "Close me").effect


def test_new_tabs_and_closing_the_last(page):
    assert "Orders" in page.do("new_tab", url=f"{page.site.url}/rows.html").text
    page.do("close_tab")
    assert page.do("close_tab").url == "about:blank"
    assert "no page to go back" in page.attempt("back")


def test_back_and_forward(page):
    page.open("windows").do("click", "Same tab")
    assert "Dead end" in page.do("back").text
    assert "Orders" in page.do("forward").text
    assert "no page to go forward" in page.attempt("forward")


def test_addresses(page):
    assert "Orders" in page.do("goto", url=f"127.0.0.1:{page.site.server_port}/rows.html").text
    assert page.do("goto", url=f"{page.seen.url}#end").url.endswith("rows.html#end")
    assert "cannot be opened" in page.attempt("goto", url=" Java\nScript:hit(1)")
    assert page.hits == []
    assert "404" in page.open("missing").seen.text


def test_downloads_are_saved_and_overwrite_nothing(page, files):
    assert 'Downloaded "report.csv"' in page.open("windows").do("click", "Download").text
    assert 'Downloaded "report (1).csv"' in page.do("click", "Download in tab").text
    assert page.do("goto", url=f"{page.site.url}/download").url.endswith("windows.html")
    assert [path.read_text() for path in page.env.downloads] == ["a,b\n"] * 3
    assert sorted(page.env.downloads) == sorted((files / "downloads").iterdir())


@pytest.mark.parametrize("name", ["Attachment", "Browse", "Import"])
def test_uploads(page, files, name):
    (files / "data.txt").write_text("hello")
    assert "use an upload action" in page.open("windows").do("click", name).effect
    page.do("upload", name, path="data.txt")
    assert page.hits == ["data.txt: hello"]


def test_only_files_in_the_allowed_folder_are_uploaded(page, files, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("secret")
    (files / "link.txt").symlink_to(secret)
    page.open("windows")
    for path in (str(secret), f"../{tmp_path.name}/secret.txt", "link.txt"):
        assert "outside the upload folder" in page.attempt("upload", "Attachment", path=path)
    for path in ("absent.txt", ".", "a\0b"):
        assert "no file" in page.attempt("upload", "Attachment", path=path)
    assert page.hits == []


def test_a_page_that_alerts_without_end_can_be_left(page):
    page.open("windows").env.run_script(
        "document.querySelector('button').onclick = () => { for (;;) alert(1); }"
    )
    page.do("click", "Delete")
    assert "Orders" in page.open("rows").seen.text


def test_menus_of_the_browsers_own_do_not_block_the_page(page):
    page.open("lists").do("click", "Size")
    page.do("click", "Year", button="right")
    page.do("select", "Size", option="Large")
    page.do("type", "Country", text="Cha")
    page.do("click", "Chad")
    assert page.hits == ["l", "Chad"]
