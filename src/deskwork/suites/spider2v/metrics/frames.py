"""A sheet's data as pandas sees it, with the first row as the header."""

from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl.utils import get_column_letter

from .verdict import PASSED, Verdict, differs, equal


def read_frame(file: Path, sheet: str, precision: int) -> Any:
    return pd.read_excel(file, sheet, engine="openpyxl").round(precision)


def compare_frames(wanted: Any, got: Any) -> Verdict:
    if got.equals(wanted):
        return PASSED
    if (cells := _cells(wanted)) != (got_cells := _cells(got)):
        cell = next(name for name in cells | got_cells if cells.get(name) != got_cells.get(name))
        return differs(f"sheet_data: cell {cell}", cells.get(cell), got_cells.get(cell))
    if wanted.shape != got.shape:
        return differs("sheet_data: the number of rows and columns", wanted.shape, got.shape)
    return equal("sheet_data: the type", _types(wanted), _types(got))._replace(value=0)


def _cells(frame: Any) -> dict[str, Any]:
    rows = [frame.columns.tolist(), *frame.itertuples(index=False, name=None)]
    return {
        f"{get_column_letter(column)}{number}": value
        for number, row in enumerate(rows, 1)
        for column, value in enumerate(row, 1)
        if not pd.isna(value)
    }


def _types(frame: Any) -> dict[str, str]:
    return {f"column {label}": str(dtype) for label, dtype in frame.dtypes.items()}
