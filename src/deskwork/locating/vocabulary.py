"""The words with which people say what kind of control they mean, and where it is."""

FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton"})
TICKS = frozenset({"checkbox", "menuitemcheckbox", "switch"})
LISTS = frozenset({"combobox", "listbox"})
MENU_ITEMS = frozenset({"menuitem", "menuitemcheckbox", "menuitemradio", "menu"})
CHOICES = MENU_ITEMS | {"option", "radio"}
BUTTONS = frozenset({"button", "link", "clickable", "image"})
CONTAINERS = frozenset({"region", "dropzone", "separator", "canvas", "scrollbar"})
_ITEMS = CHOICES | {"listitem", "treeitem", "row", "link", "clickable"}

# For each word: the roles that it means, and those that it may loosely mean.
ROLES: dict[str, tuple[frozenset[str], frozenset[str]]] = {
    word: (frozenset(exact), frozenset(loose))
    for words, exact, loose in [
        ("button btn", {"button"}, BUTTONS | {"tab", "menuitem", "radio", "switch"}),
        ("icon symbol glyph", BUTTONS, {"tab", "menuitem", "checkbox"}),
        ("link hyperlink anchor breadcrumb", {"link"}, BUTTONS | {"tab", "menuitem"}),
        ("tab", {"tab"}, BUTTONS | {"menuitem", "radio"}),
        ("menu menuitem submenu", MENU_ITEMS, BUTTONS | LISTS),
        ("checkbox tickbox", TICKS, ()),
        ("switch toggle", TICKS, BUTTONS | {"radio"}),
        ("radio", {"radio", "menuitemradio"}, ()),
        ("option choice suggestion", CHOICES, _ITEMS | TICKS | {"button"}),
        ("dropdown combobox combo listbox selector picker", LISTS, BUTTONS | FIELDS),
        ("list", LISTS, _ITEMS | BUTTONS),
        ("item entry result listitem treeitem node card tile", _ITEMS, {"button", "cell"}),
        ("row", {"row", "listitem", "treeitem"}, {"clickable", "link", "cell", "gridcell"}),
        ("slider", {"slider"}, ()),
        ("cell sheetcell gridcell", {"cell", "gridcell", "sheetcell"}, {"textbox", "clickable"}),
        ("header heading columnheader", {"columnheader"}, BUTTONS | {"cell", "gridcell"}),
        ("field input", FIELDS, LISTS),
        ("textbox textfield textarea searchbox spinbutton spinner", FIELDS - LISTS, LISTS),
        ("box", FIELDS | TICKS, LISTS | {"clickable"}),
        ("editor", {"textbox"}, ()),
        ("terminal", {"terminal"}, {"textbox"}),
        ("image picture photo logo", {"image"}, BUTTONS),
    ]
    for word in words.split()
}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _meanings(**phrases: str) -> dict[str, str]:
    """From each meaning's phrases, between commas, to the meaning. The longest phrases first."""
    pairs = [(said.strip(), key) for key, listed in phrases.items() for said in listed.split(",")]
    return dict(sorted(pairs, key=lambda pair: -len(pair[0])))


# Kinds of control that take two words.
COMPOUNDS = _meanings(
    checkbox="check box, tick box",
    radio="radio button",
    dropdown="drop down, select box, combo box, dropdown menu, dropdown list",
    textbox="text box, text field, text area, text input, input box, input field",
    menuitem="menu item, menu entry, menu option",
    listbox="list box",
    switch="toggle switch",
    icon="icon button",
    popup="pop up",
) | {"search bar": "search box", "address bar": "address box"}

# At the start they say to act, and seldom on which element.
POINTING = _words(
    """click press tap hit push double select choose pick open go navigate visit hover point over
    focus activate tick untick check uncheck toggle switch turn off flip follow locate type enter
    fill set specify provide put drag bring get head see read mark"""
)
# They may be in a name, but nothing is amiss if they are nowhere on the screen.
INCIDENTAL = _words(
    """page screen window element control thing one labelled labeled named called titled says saying
    reads reading text shows showing holds containing contains marked small little big blue green
    red grey gray row line column section panel pane area bar toolbar sidebar side header footer
    table form group list card menu navigation nav tree dialog modal popup corner main whose belongs
    belonging where what when current currently again very most from"""
)
# What an icon may show. "The pencil" is an icon though the word "icon" is not said.
PICTURES = _words(
    """arrow bell bin caret chevron clock cog cogwheel cross dots ellipsis envelope eye floppy
    funnel gear hamburger heart kebab magnifier magnifying minus paperclip pen pencil plus star
    trash triangle wrench x"""
)
ARTICLES = _words("the a an")
DIALOGS = _words("dialog modal popup confirmation dialogue prompt")
SCOPE_OPENERS = _words("in on at of for from inside within with whose about")
PURPOSE_OPENERS = _words("to that which so where as")

STATES = _meanings(
    checked="checked, ticked",
    selected="selected, active, highlighted",
    focused="focused",
    expanded="expanded",
    collapsed="collapsed",
) | {"unchecked": "-checked", "unticked": "-checked", "empty": "-value", "blank": "-value"}

_SPELT = "first second third fourth fifth sixth seventh eighth ninth tenth"
ORDINALS = {
    **{word: n for n, word in enumerate(_SPELT.split())},
    **{f"{n}{ending}": n - 1 for n in range(1, 51) for ending in ("st", "nd", "rd", "th")},
    "topmost": 0,
    "last": -1,
    "final": -1,
    "bottommost": -1,
    "lowest": -1,
    "penultimate": -2,
}
SIDES = _meanings(
    top="top, upper",
    bottom="bottom, lower, footer",
    left="left, leftmost, sidebar",
    right="right, rightmost",
)
RELATIONS = _meanings(
    right="right of, to the right of, on the right of, at the right of, at the end of",
    left="left of, to the left of, on the left of, at the left of, at the start of, in front of",
    below="below, under, underneath, beneath, right below, right under",
    above="above, right above",
    after="after, following, right after, between",
    before="before, preceding, right before",
    beside="""beside, next to, near, nearest, alongside, close to, closest to, nearest to,
        adjacent to, right next to, right beside""",
)
