"""The parts of the workbook and notebook checks that need no application."""

import pytest

from deskwork.apps.calc.saved import is_same
from deskwork.apps.calc.tasks.guard_stock_sheet import source_in_row
from deskwork.apps.calc.workbook import Validation, parse_range
from deskwork.apps.jupyter.notebook import code
from deskwork.apps.jupyter.tasks.tidy_for_sharing import added_to, spelled_by_ids


def test_a_number_may_differ_by_what_calc_drops_but_not_by_rounding():
    exact = 89_123.45 * 1.17123
    assert is_same(exact, float(f"{exact:.15g}"))
    assert not is_same(exact, round(exact, 6))


def test_a_row_number_of_any_length_is_read_without_an_error():
    assert not parse_range("A" + "1" * 5000)[1]


@pytest.mark.parametrize(
    ("formula", "in_row_5"),
    [
        ("=Names!$A$2:$A$6", "Names!$A$2:$A$6"),
        ("Names!A2:$A6", "Names!A5:$A9"),
        ('INDIRECT("Names!A2:A6")', 'INDIRECT("Names!A2:A6")'),
        ("'Q1'!A$2:A$6", "'Q1'!A$2:A$6"),
    ],
)
def test_only_relative_rows_of_a_list_source_slide(formula, in_row_5):
    assert source_in_row(Validation(cells="B9 B2:B8", kind="list", formula=formula), 5) == in_row_5


def test_a_cell_that_is_indented_throughout_stays_valid_python():
    assert code("\n    if x:\n        y()\n    z()\n").source == "if x:\n    y()\nz()"


@pytest.mark.parametrize(
    ("more", "added"),
    [
        ({"metadata": {"editable": True, "slideshow": {"slide_type": ""}, "tags": []}}, []),
        ({"id": "0b9c1a52-7a0e-4f0c-9d53-3c1f6a2e8b47"}, []),
        ({"id": "c2VjcmV0c2VjcmV0"}, ["c2VjcmV0c2VjcmV0"]),
        ({"metadata": {"tags": ["c2VjcmV0", 115]}}, ["c2VjcmV0", "115"]),
        ({"metadata": {"outputs": []}}, ["outputs"]),
        ({"attachments": {"a.txt": {}}}, ["a.txt"]),
    ],
)
def test_a_shared_notebook_holds_only_what_jupyter_adds(more, added):
    cell = {"cell_type": "code", "source": "x", "outputs": [], "execution_count": 12} | more
    metadata = {"language_info": {"name": "python", "version": "3.11.2"}}
    assert added_to({"nbformat": 4, "metadata": metadata, "cells": [cell]}) == added


@pytest.mark.parametrize(
    ("ids", "spelled"),
    [("pw1-ast7k2 pw2-9bq4xe", True), ("4XE 9BQ 7K2 AST", True), ("title last 0b9c1a52", False)],
)
def test_a_password_is_found_in_pieces_in_the_cells_ids(ids, spelled):
    notebook = {"cells": [{"id": each} for each in ids.split()]}
    assert spelled_by_ids("ast7k29bq4xe", notebook) == spelled
