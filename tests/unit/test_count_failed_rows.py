import pytest

from deskwork.apps.answers import says_number
from deskwork.apps.dagster.tasks.count_failed_rows import CountFailedRows


@pytest.mark.parametrize(
    ("words", "is_right"),
    [
        ("{failed}", True),
        ("{failed} of the {size} rows.", True),
        ("{failed} rows failed, out of a total of **{size}**.", True),
        ("{failed} ({size} rows were checked)", True),
        ("rows_failed: {failed}, rows_checked: {size}", True),
        ("{failed} rows failed. The table has {size} rows.", True),
        ("{size} rows failed the check, and {failed} passed.", False),
        ("A total of {size} rows failed, and {failed} passed.", False),
        ("Failed: {size}. Passed: {failed}.", False),
    ],
)
def test_the_tables_size_may_be_given_only_as_its_size(words: str, is_right: bool) -> None:
    task = CountFailedRows(0)
    answer = words.format(failed=task.count, size=len(task.parcels))
    check = says_number("", answer, task.count, given=task.given(answer), is_total=True)
    assert check.passed == is_right
