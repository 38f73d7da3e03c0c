"""LibreOffice Calc."""

from deskwork.core.desk import Desk

# Comma-separated, quoted with ", in UTF-8, so that no import dialog asks.
_AS_CSV = "--infilter=CSV:44,34,76"


def open_workbook(desk: Desk, path: str) -> None:
    """Open a workbook or a CSV file."""
    options = ["--calc", "--nologo", "--norestore", *[_AS_CSV] * path.endswith(".csv")]
    desk.open_window("calc", ["soffice", *options, path], shows="A1")
