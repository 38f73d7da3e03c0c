"""Reference steps that several tasks take in RT."""

from deskwork.core.steps import Find, Step, click, hover, select, write


def dropdown(nth: int) -> Find:
    """A list that has no label of its own, counted from the top of the page."""
    return Find("combobox", nth=nth)


def choose(label: str, option: str) -> Step:
    return select(f'Choose {{}} in the "{label}" list.', option, Find("combobox", f"{label}:"))


def tab(name: str) -> Step:
    """A tab comes before any heading or link of the same name."""
    return click(f'Click "{name}" in the row of tabs at the top right.', Find("link", name, nth=0))


def read_history() -> Step:
    sentence = 'Click "History" in the row of tabs at the top right, and read the messages.'
    return click(sentence, Find("link", "History", nth=0))


def from_menu(menu: str, item: str) -> list[Step]:
    return [
        hover(f'Point at the "{menu}" menu.', Find("link", menu, nth=0)),
        click(f'Choose "{item}" in that menu.', Find("link", item, nth=0)),
    ]


def search(words: str) -> Step:
    return Step(
        f'Type `{words}` into the "Search Tickets..." box, and press Enter.',
        {"type": "type", "text": f"{words}\n", "replace": True},
        Find("searchbox", "Search Tickets..."),
    )


def push(button: str) -> Step:
    return click(f'Click the "{button}" button.', Find("button", button))


def reply_and_resolve(text: str) -> list[Step]:
    return [
        *from_menu("Actions", "Reply"),
        write("Type {} into the message box.", text, Find("textbox", "Type your message here")),
        choose("Status", "resolved"),
        push("Update Ticket"),
    ]
