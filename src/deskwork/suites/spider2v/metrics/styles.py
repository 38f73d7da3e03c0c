"""The fonts and fills of cells."""

from collections.abc import Sequence
from typing import Any

from .formulas import Formula


def styles(sheet: Any, values: Any, properties: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Every cell of the used range. `values` is the same sheet with formulas' cached values."""
    conditions = []
    for formatting in sheet.conditional_formatting:
        for rule in formatting.rules:
            if rule.type != "expression":
                raise ValueError(f"upstream takes no conditional format of the type {rule.type}")
            conditions.append((formatting.sqref, Formula(rule.formula[0], values), rule.dxf))

    found = {}
    for row in sheet.iter_rows():
        for cell in row:
            # As upstream, the last format that applies replaces the cell's whole style.
            override = None
            for cells, formula, style in conditions:
                if cell.coordinate in cells and formula.holds(cell.coordinate):
                    override = style
            stated = {name: cell_style(cell, name, override) for name in properties}
            found[f"cell {cell.coordinate}"] = stated
    return found


def cell_style(cell: Any, name: str, override: Any = None) -> Any:
    style = override or cell
    if name == "bgcolor":
        # As upstream. What a solid fill shows is its foreground colour.
        return _argb(getattr(style.fill, "bgColor", None))
    if cell.value is None:
        return None
    value = getattr(style.font, name.removeprefix("font_"), None)
    return _argb(value) if name == "font_color" else value


def _argb(colour: Any) -> str | None:
    return colour.rgb if colour is not None and colour.type == "rgb" else None
