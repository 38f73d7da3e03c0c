"""OpenRefine's facts, and the data on which a recipe is tried."""

import re

from deskwork.apps.openrefine import Project, Workspace
from deskwork.apps.openrefine.tasks.build_monthly_recipe import BuildMonthlyRecipe


def test_next_month_has_longer_figures():
    for task in map(BuildMonthlyRecipe, range(20)):
        stores = [row for row in task.unseen.sheet if row["store"][0].isdigit()]
        cells = [row[product] or "" for row in stores for product in task.products]
        assert any(re.fullmatch(r"\d\d[,']\d{3}", cell) for cell in cells)
        assert any(re.match(r"\d{3}( x |\*)", cell) for cell in cells)


def test_next_month_has_orders_from_codes_of_every_length():
    for task in map(BuildMonthlyRecipe, range(100)):
        stores = {(row["code"], row["store"]) for row in task.unseen.table}
        assert len(dict(stores)) == len(stores)
        assert {len(code.lstrip("0")) for code, _ in stores} == {1, 2, 3, 4}


def test_both_months_have_orders_from_names_with_punctuation_and_accents():
    for task in map(BuildMonthlyRecipe, range(100)):
        for month in (task.month, task.unseen):
            assert {*".'&é"} <= {each for row in month.table for each in row["store"]}


def test_a_name_may_hold_half_a_character():
    assert Workspace([Project("\ud800", [{"\udfff": 1}])]).facts()
