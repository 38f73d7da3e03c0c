"""The baseline for calc.py, run in the sandbox: visit what is showing, one node at a time."""

import time

import pyatspi


def visit(node):
    """Ask what an element needs, and count the nodes asked."""
    if not node.getState().contains(pyatspi.STATE_SHOWING):
        return 1
    role, _ = node.getRoleName(), node.name
    box = node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
    if "Text" in node.get_interfaces():
        node.queryText().getText(0, -1)
    if role == "menu":
        return 1  # It is closed.
    return 1 + sum(map(visit, visible_cells(node, box) if role == "table" else node))


def visible_cells(sheet, box):
    """A sheet claims billions of children, so its corners are hit-tested for the range in sight."""
    corners = [(box.x + 2, box.y + 2), (box.x + box.width - 2, box.y + box.height - 2)]
    hit = sheet.queryComponent().getAccessibleAtPoint
    table = sheet.queryTable()
    indexes = [hit(x, y, pyatspi.DESKTOP_COORDS).getIndexInParent() for x, y in corners]
    (top, left), (bottom, right) = (divmod(index, table.nColumns) for index in indexes)
    for row in range(top, bottom + 1):
        for column in range(left, right + 1):
            yield table.getAccessibleAt(row, column)


[calc] = [program for program in pyatspi.Registry.getDesktop(0) if program.name == "soffice"]
began = time.perf_counter()
nodes = sum(map(visit, calc))
print(time.perf_counter() - began, nodes)
