"""The fonts and fills of cells."""

from collections.abc import Sequence
from typing import Any

from .formulas import Formula


def styles(sheet: Any, values: Any, properties: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Every cell of the used range. `values` is the same sheet with formulas' cached values."""
    conditions = []
    for formatting in sheet.conditional_formatting:
        ranges = formatting.sqref.ranges
        # A formula is written for the top left cell, and moves with the others.
        top, left = min((cells.min_row, cells.min_col) for cells in ranges)
        for rule in formatting.rules:
            if rule.type != "expression":
                raise ValueError(f"upstream takes no conditional format of the type {rule.type}")
            conditions.append((rule, ranges, Formula(rule.formula[0], values, top, left)))
    conditions.sort(key=lambda condition: condition[0].priority)

    found = {}
    for row in sheet.iter_rows():
        for cell in row:
            overrides = [
                rule.dxf
                for rule, ranges, formula in conditions
                if rule.dxf
                and any(cell.coordinate in cells for cells in ranges)
                and formula.holds(cell.row, cell.column)
            ]
            style = {name: cell_style(cell, name, overrides) for name in properties}
            found[f"cell {cell.coordinate}"] = style
    return found


def cell_style(cell: Any, name: str, overrides: Sequence[Any] = ()) -> Any:
    """A property as the first of the overrides that sets it has it, or else as the cell does."""
    if name != "bgcolor" and cell.value is None:
        return None
    stated = (_stated(style, name) for style in (*overrides, cell))
    return next((value for value in stated if value is not None), None)


def _stated(style: Any, name: str) -> Any:
    if name == "bgcolor":
        # As upstream. What a solid fill shows is its foreground colour.
        return _argb(getattr(style.fill, "bgColor", None))
    value = getattr(style.font, name.removeprefix("font_"), None)
    return _argb(value) if name == "font_color" else value


def _argb(colour: Any) -> str | None:
    return colour.rgb if colour is not None and colour.type == "rgb" else None
